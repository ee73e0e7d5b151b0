const { connect } = require("node:net");
const { createInterface } = require("node:readline");
const vscode = require("vscode");

exports.activate = () => {
  let activated;
  const socket = connect(process.env.ASSAY_TEST_DRIVER);
  createInterface(socket).on("line", async (line) => {
    const { id, source, args } = JSON.parse(line);
    try {
      const { assay, activationMs } = await (activated ??= activateAssay());
      // tsx wraps named functions in calls of __name.
      const action = new Function("__name", `return ${source}`)((named) => named);
      socket.write(`${JSON.stringify({ id, result: await action({ vscode, assay, activationMs }, ...args) })}\n`);
    } catch (error) {
      socket.write(`${JSON.stringify({ id, error: String(error?.stack ?? error) })}\n`);
    }
  });
};

/** The time is null if VS Code had activated Assay already. */
async function activateAssay() {
  const extension = vscode.extensions.getExtension("assay.assay");
  const [wasActive, started] = [extension.isActive, performance.now()];
  const assay = await extension.activate();
  return { assay, activationMs: wasActive ? null : performance.now() - started };
}
