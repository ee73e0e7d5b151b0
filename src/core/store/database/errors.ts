import { AssayError, codeOf, messageOf } from "../../../base/errors";

const FAULTS = [
  {
    codes: /^(SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT)/,
    code: "store.full",
    problem: "is on a disk that is full, or over its quota",
    remedy: "Nothing stored before is lost. Free some space and try again.",
  },
  {
    codes: /^(SQLITE_READONLY|SQLITE_CANTOPEN|SQLITE_PERM|EROFS|EACCES|EPERM|ENOTDIR|EEXIST)/,
    code: "store.read-only",
    problem: "cannot be written to",
    remedy: "Nothing stored is lost. Make it a writable folder, or set ASSAY_HOME to one.",
  },
  {
    codes: /^(SQLITE_BUSY|SQLITE_LOCKED|SQLITE_PROTOCOL|EBUSY)/,
    code: "store.busy",
    problem: "is locked by another process",
    remedy: "Try again. If it stays locked, close the other windows and programs that use this workspace.",
  },
  {
    codes: /^(SQLITE_CORRUPT|SQLITE_NOTADB)/,
    code: "store.damaged",
    problem: "holds a damaged database",
    remedy: "Restart Assay: it sets the damaged file aside and starts a new one.",
  },
  {
    codes: /^(SQLITE_IOERR|EIO|ESTALE|EFBIG)/,
    code: "store.io",
    problem: "could not be read or written",
    remedy: "Check that its disk is connected, has space and is within its quota, then try again.",
  },
];

/** A fault of the disk or of SQLite as an `AssayError`. Any other error comes back as it is. */
export function explainFault(error: unknown, folder?: string): Error {
  const fault = FAULTS.find(({ codes }) => codes.test(codeOf(error) ?? ""));
  if (!fault) return error instanceof Error ? error : new Error(String(error));
  const subject = folder === undefined ? "Assay's data folder" : `Assay's data folder ${folder}`;
  return new AssayError(fault.code, `${subject} ${fault.problem} (${messageOf(error)}).`, {
    remedy: fault.remedy,
    cause: error,
  });
}

export function isDamage(error: unknown): boolean {
  return codeOf(explainFault(error)) === "store.damaged";
}
