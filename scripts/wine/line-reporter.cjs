// A mocha reporter that writes a line of JSON as each test ends, so that a run that hangs has still told what it saw.
const { appendFileSync } = require("node:fs");

module.exports = function LineReporter(runner) {
  for (const outcome of ["pass", "fail", "pending"]) {
    runner.on(outcome, (test, error) => {
      const line = { outcome, title: test.fullTitle(), file: test.file, ms: test.duration, error: error?.stack };
      appendFileSync(process.env.ASSAY_TEST_REPORT, `${JSON.stringify(line)}\n`);
    });
  }
};
