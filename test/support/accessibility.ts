import axe from "axe-core";
import assert from "node:assert/strict";
import type { Frame, Page } from "playwright-core";

/** Fails on anything that axe-core finds serious or critical. */
export async function assertAccessible(page: Page | Frame) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    "axe.run({ resultTypes: ['violations'], preload: false })",
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`)),
    [],
  );
}
