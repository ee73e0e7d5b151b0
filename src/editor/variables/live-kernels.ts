import type { Kernel } from "../../core/kernels/kernel";
import type { AgentAddress } from "../../protocol/agent";
import { AssayError } from "../../sdk/workbench";
import type { EditorContext } from "../context";

/** The agent's running kernels, Python's first. None is started. */
export function liveKernels({ workbench }: EditorContext, address: AgentAddress): Kernel[] {
  return (["python", "r"] as const).flatMap((language) => workbench.kernel(address, language) ?? []);
}

export function childKernelError(): AssayError {
  return new AssayError("usage.kernel", "A child's kernel ends when the child does.", {
    remedy: "Stop the child, or go to its session for that kernel.",
  });
}
