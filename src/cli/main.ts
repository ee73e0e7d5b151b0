#!/usr/bin/env node
// Nothing is imported before the check, because the SQLite driver crashes an older Node without a message.
if (Number.parseInt(process.versions.node) < 22) {
  process.stderr.write(`assay: Node 22 or later is needed, and this is Node ${process.versions.node}. Update Node.\n`);
  process.exitCode = 2;
} else {
  const { main } = await import("./program");
  await main(process.argv.slice(2));
}

export {};
