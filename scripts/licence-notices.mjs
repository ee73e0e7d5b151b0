import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The licence of every package that has a file among the bundles' inputs. */
export function licenceNotices(inputs) {
  const folders = new Set(
    inputs.flatMap((path) => /^(?:\(disabled\):)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(path)?.[1] ?? []),
  );
  const notices = new Set([...folders].map(notice).sort());
  return ["Assay includes the following software.", ...notices].join(`\n\n${"=".repeat(80)}\n\n`) + "\n";
}

function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8").trim());
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be shipped.`);
  return [`${name} ${version}${license ? ` (${license})` : ""}`, ...texts].join("\n\n");
}
