import { needs } from "../support/needs";
import { NEWEST_PYTHON, OLDEST_PYTHON, SCIENCE_PYTHON } from "../support/toolchain";

/** Declares the same tests for the oldest Python that the worker supports, the usual one and the newest. */
export function describeOnEachPython(title: string, declare: (interpreter: string) => void) {
  const pythons = { oldest: OLDEST_PYTHON, usual: SCIENCE_PYTHON, newest: NEWEST_PYTHON };
  for (const [name, interpreter] of Object.entries(pythons)) {
    describe(`${title}, on the ${name} Python`, () => declare(interpreter));
  }
}

/** For what needs fork, signals or a POSIX shell. */
export function itOnPosix(title: string, test: () => Promise<void>) {
  it(title, () => {
    needs("POSIX");
    return test();
  });
}

export function lines(...code: string[]) {
  return code.join("\n");
}
