import assert from "node:assert/strict";
import { join } from "node:path";
import { activated, SCIENCE_RSCRIPT } from "../support/environments";
import { temporaryFolder } from "../support/folders";
import { startKernel } from "../support/kernel";
import { describeNeeding, needs } from "../support/needs";
import { SCIENCE_PYTHON } from "../support/toolchain";
import { copyPython } from "./pythons";

describeNeeding(["Windows"], "R on Windows", () => {
  it("survives Stop when it was chosen by its front end", async () => {
    needs("R", "Ctrl-Break");
    const { stopAtOutput, value } = await startKernel({ interpreter: SCIENCE_RSCRIPT });
    assert.equal((await stopAtOutput("x <- 1\ncat('.')\nrepeat {}")).status, "interrupted");
    assert.equal(await value("x"), "[1] 1");
  });

  // In place of R: it takes a request from one named pipe, and refuses it on the other with its own name.
  const STAND_IN = `
import json, sys
inbox, outbox = sys.orig_argv[-2:]
with open(inbox, "rb") as pipe: request = json.loads(pipe.readline())
error = {"code": -32000, "message": f"<{sys.executable}> got {request['method']}"}
with open(outbox, "wb") as pipe: pipe.write(json.dumps({"jsonrpc": "2.0", "id": request["id"], "error": error}).encode() + b"\\n")
with open(inbox, "rb") as pipe: pipe.readline()
os._exit(0)`;

  for (const [chosen, real] of [
    ["bin/Rscript.exe", "bin/x64/Rscript.exe"],
    ["Scripts/Rscript.exe", "lib/R/bin/x64/Rscript.exe"],
    ["bin/Rscript.exe", "bin/Rscript.exe"],
  ]) {
    it(`is started as ${real} when ${chosen} is chosen, and is reached over named pipes`, async () => {
      const root = temporaryFolder({ [chosen]: "" });
      copyPython(join(root, real), STAND_IN);
      const environment = { ...(await activated(SCIENCE_PYTHON)), language: "r" as const };
      await assert.rejects(
        startKernel({ environment: { ...environment, interpreter: join(root, chosen) } }),
        (error: Error) => {
          assert.ok(error.message.includes(`<${join(root, real)}> got start`), error.message);
          return true;
        },
      );
    });
  }
});
