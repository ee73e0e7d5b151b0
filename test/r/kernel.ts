import { SCIENCE_RSCRIPT } from "../support/environments";
import { startKernel, type TestKernelOptions } from "../support/kernel";

/** An R kernel that has run the given cell. */
export async function startR(code = "", options: TestKernelOptions = {}) {
  const started = await startKernel({ interpreter: SCIENCE_RSCRIPT, ...options });
  await started.value(code);
  return started;
}

/** R code, in which a backslash is R's own. */
export const r = String.raw;
