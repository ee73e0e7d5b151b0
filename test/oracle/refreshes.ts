// Holds a refresh against running everything again under plain Python and R.
import { randomUUID } from "node:crypto";
import type { Refresh } from "../../src/sdk/index";
import { within } from "../support/waiting";
import { play, type Moment } from "./player";
import { rerun } from "./rerun";
import { codeOf, writtenBy, type Action, type Cell, type Session, type Step } from "./session";
import type { Observation } from "./tally";
import { same, type Bytes, type World } from "./world";

type Count = (outcome: Observation["outcome"], happened: boolean, what: string) => void;

/** Refreshes at each check, so that later ones start from repeated cells. Never rejects. */
export async function judgeRefreshes(session: Session) {
  const observations: Observation[] = [];
  const fault = await play({ ...session, steps: withoutLosses(session.steps) }, async (now) => {
    const { provenance } = now.assay;
    const before = await provenance.artifacts();
    const result = await within(provenance.refresh(), "a refresh");
    const count: Count = (outcome, happened, what) =>
      observations.push({
        outcome,
        report: happened ? `${what}\n${JSON.stringify(result, null, 1)}\n${now.story}` : null,
      });
    await checkFiles(now, result, count);
    await checkCells(
      now,
      result,
      before.flatMap(({ path, stale }) => (stale ? path : [])),
      count,
    );
  }).then(() => null, String);
  observations.push({ outcome: "broken session", report: fault });
  return observations;
}

/** Running everything again has no answer for a result that the user edited, or for an input that is gone. */
function withoutLosses(steps: Step[]) {
  const results = new Set(steps.flatMap(writtenBy));
  const isLoss = (step: Step) => step.type === "change" && (results.has(step.path) || step.how === "delete");
  const spared = steps.flatMap((step) => (step.type === "change" && isLoss(step) ? step.path : []));
  const needsLoss = ({ code, fails }: Action) => fails && spared.some((path) => code.includes(path));
  return steps
    .filter((step) => !isLoss(step))
    .map((step) => (step.type === "cell" ? { ...step, actions: step.actions.filter((one) => !needsLoss(one)) } : step));
}

async function checkFiles({ assay, world, past }: Moment, { files }: Refresh, count: Count) {
  const results = [...world.versions.keys()];
  const again = await rerun(world, past);
  const states = new Map((await assay.provenance.artifacts()).map(({ path, state }) => [path, state]));
  const differing = results.filter((path) => !same(world.read(path), again.get(path) ?? null));
  // Where a later cell wrote a file too, a refresh gives its readers that one, as the marks say that it should.
  const withLater = differing.length > 0 ? await rerun(world, past, { held: results }) : again;
  for (const path of results) {
    const state = states.get(path);
    const isRight = !differing.includes(path) || same(world.read(path), withLater.get(path) ?? null);
    if (state === "current") count("refreshed to other bytes", !isRight, `${path} is current.`);
    // What was made before an edit in place stays marked, and must have the right bytes already.
    const isBeforeEdit = files.some((file) => file.path === path && file.error?.includes("edit twice")) && isRight;
    count("left stale", state === "stale" && !isBeforeEdit, `${path} is still stale.`);
  }
}

/** A cell was needless if it makes no stale file, sets no variable for the others that ran, and they work alike without it. */
async function checkCells({ world, past }: Moment, { cells }: Refresh, stale: string[], count: Count) {
  const ran = cells.flatMap((cellId) => world.cells.get(cellId) ?? []);
  const steps = past.map((step) => (step.type === "cell" && ran.includes(step) ? witnessed(step, world) : step));
  // A cell that read a file before a later one rewrote it may have to run both before and after that one.
  const rewritten = [...world.versions].filter(([path, all]) => all.length > 1 || world.originals.get(path));
  const hasRewrites = ran.flatMap(writtenBy).some((path) => rewritten.some(([other]) => other === path));
  let whole: Map<string, Bytes> | undefined;
  for (const [index, cell] of ran.entries()) {
    const what = `This ran: ${cell.actions[0]?.code}`;
    if (!hasRewrites) count("cell run twice", ran.indexOf(cell) < index, what);
    const own = writtenBy(cell);
    let isNeeded = own.some((path) => stale.includes(path)) || ran.some((other) => takesFrom(cell, other, past));
    if (!isNeeded) {
      const rest = steps.toSpliced(past.indexOf(cell), 1);
      const [all, without] = [(whole ??= await rerun(world, steps)), await rerun(world, rest, { held: own })];
      const others = ran.flatMap((other) => (other === cell ? [] : writtenBy(steps[past.indexOf(other)])));
      isNeeded = others.some((path) => !own.includes(path) && !same(without.get(path) ?? null, all.get(path) ?? null));
    }
    count("cell run needlessly", !isNeeded, what);
  }
}

/** Whether a later cell names a variable that this one may have set. Cells run whole, so any use counts. */
function takesFrom(cell: Cell, later: Cell, past: Step[]) {
  if (cell.session !== later.session || past.indexOf(later) <= past.indexOf(cell)) return false;
  const names = codeOf(cell).matchAll(/^\s*(?:def |class )?([\w.]+?)(?: = | <- | \+= |\[|\.\w+\(|\(.*:$)/gm);
  return [...names].some(([, name]) => new RegExp(`\\b${name}\\b`).test(codeOf(later)));
}

/** The same cell, which also leaves a file that tells which of its actions worked. */
function witnessed(cell: Cell, world: World): Cell {
  const writes = `worked-${randomUUID()}`;
  const note = (n: number) =>
    cell.language === "r"
      ? `cat(${n}, file = '${writes}', append = TRUE)`
      : `with open('${writes}', 'a') as _w: _w.write('${n}')`;
  const actions = cell.actions.map((action, n) => ({ ...action, code: `${action.code}\n${note(n)}` }));
  const copy = { ...cell, actions: [...actions, { code: note(9), writes }] };
  world.draws.set(copy, world.draws.get(cell)!);
  return copy;
}
