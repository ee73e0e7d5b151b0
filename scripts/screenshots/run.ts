// Takes the pictures of docs/images in real VS Code: `npm run screenshots -- [--theme NAME] [SCENE...]`.
// With a theme they are for looking at, and go to .cache/screenshots.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { REPOSITORY } from "../../test/support/toolchain";
import { Stage } from "./stage";

const { values, positionals } = parseArgs({ options: { theme: { type: "string" } }, allowPositionals: true });
const known = readdirSync(join(import.meta.dirname, "scenes")).map((file) => basename(file, ".ts"));
const unknown = positionals.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no scene called ${unknown.join(", ")}. Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

for (const name of positionals.length > 0 ? positionals : known) {
  const { default: scene } = await import(`./scenes/${name}.ts`);
  const stage = await Stage.open({
    theme: values.theme ?? "Default Dark Modern",
    folder: values.theme ? join(REPOSITORY, ".cache", "screenshots", values.theme) : join(REPOSITORY, "docs", "images"),
  });
  try {
    await scene(stage);
  } catch (error) {
    console.error(`The scene ${name} failed. See ${await stage.window.screenshot(name)}`);
    throw error;
  } finally {
    await stage.window.close();
  }
}
