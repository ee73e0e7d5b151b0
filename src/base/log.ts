/** Where diagnostics go. VS Code's `LogOutputChannel` fits as it is. Keys and tokens are never logged. */
export interface Log {
  debug(message: string): void;
  warn(message: string): void;
}

/** Warnings go to standard error; so do details, when `ASSAY_DEBUG` is set. */
export const stderrLog: Log = {
  debug(message) {
    if (process.env.ASSAY_DEBUG) process.stderr.write(`assay: ${message}\n`);
  },
  warn(message) {
    process.stderr.write(`assay: ${message}\n`);
  },
};
