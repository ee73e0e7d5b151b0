import { join } from "node:path";
import { temporaryFolder } from "./folders";
import { WINDOWS } from "./needs";

/** The same command for a POSIX shell and for cmd.exe, of which this platform's is given. */
export function command(posix: string, windows: string) {
  return WINDOWS ? windows : posix;
}

/** Python that runs it. */
export function system(posix: string, windows: string) {
  return `os.system(${JSON.stringify(command(posix, windows))})`;
}

/** A launcher's command that runs whatever follows it. On Windows it is a batch file, as npm installs a tool. */
export function passThrough() {
  return WINDOWS ? [join(temporaryFolder({ "pass.cmd": "@%*\r\n" }), "pass.cmd")] : ["env"];
}
