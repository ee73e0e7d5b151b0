import assert from "node:assert/strict";
import { lstatSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loadConfig } from "../../src/core/config/load";
import { updateConfig } from "../../src/core/config/update";
import { temporaryFolder } from "../support/folders";

const fileWith = (content: string) => join(temporaryFolder({ "config.json": content }), "config.json");

describe("updating the config", () => {
  it("creates a private file, and loses none of several changes at once", async () => {
    const path = join(temporaryFolder(), "new", "config.json");
    await Promise.all(["a", "b", "c"].map((name) => updateConfig(path, ["modelPresets", name], { model: name })));
    assert.deepEqual(Object.keys((await loadConfig(path)).config.modelPresets).sort(), ["a", "b", "c"]);
    if (process.platform !== "win32") assert.equal(statSync(path).mode & 0o777, 0o600);
  });

  it("keeps comments, spelling, references, line endings and the byte order mark", async () => {
    const text = (count: number) =>
      `\ufeff{\r\n  // mine\r\n  "providers": { "a": { "apiKey": "\${UNSET}" } },\r\n  "limits": {\r\n    "live_kernels": ${count} // few\r\n  }\r\n}\r\n`;
    const path = fileWith(text(2));
    await updateConfig(path, ["limits", "liveKernels"], 3);
    assert.equal(readFileSync(path, "utf8"), text(3));
  });

  it("removes a field and leaves the comments around it", async () => {
    const path = fileWith('{\n  // one\n  "limits": {},\n  // two\n  "sandbox": {}\n}');
    await updateConfig(path, ["limits"], undefined);
    assert.equal(readFileSync(path, "utf8"), '{\n  // one\n  // two\n  "sandbox": {}\n}');
  });

  it("refuses a change that would break the file", async () => {
    const path = fileWith("{}");
    await assert.rejects(updateConfig(path, ["limits", "depth"], "deep"), { code: "config.update" });
    assert.equal(readFileSync(path, "utf8"), "{}");
  });

  it("writes through a link", async () => {
    const [real, link] = [fileWith("{}"), join(temporaryFolder(), "config.json")];
    symlinkSync(real, link);
    await updateConfig(link, ["limits", "depth"], 2);
    assert.ok(lstatSync(link).isSymbolicLink());
    assert.equal((await loadConfig(real)).config.limits.depth, 2);
  });
});
