import { z } from "zod";
import { AssayError } from "../../../base/errors";
import type { HostCall } from "../../kernels/kernel";
import { delegationMethods } from "./delegation";
import { environmentMethods } from "./environments";
import { sendFiles } from "./files";
import { provenanceMethods } from "./provenance";
import { hostMethod, requireApproval, texts, type CallSite, type HostMethod } from "./site";
import { llm } from "./sub-calls";

const id = z.string();

const METHODS = new Map<string, HostMethod>(
  Object.entries({
    llm,
    send_files: sendFiles,
    ...delegationMethods,
    ...environmentMethods,
    ...provenanceMethods,

    submit_output: hostMethod(
      { output: z.unknown().default(null), completion_bullets: texts.nullish() },
      ({ output, completion_bullets: bullets }, { assignment, submit }) => {
        if (!submit) {
          throw new AssayError("usage.host", "host.submit_output is not available in a background cell.", {
            remedy: "Print the result, and submit it from an ordinary cell.",
          });
        }
        assignment?.checkOutput(output);
        submit({ output, bullets: bullets ?? [], fromCell: true });
      },
    ),

    exec_background: hostMethod({ code: z.string() }, ({ code }, { runner, kernel, startInBackground }) => {
      runner.checkSandbox(kernel);
      return startInBackground(code);
    }),
    exec_peek: hostMethod({ id }, (args, { background }) => background.peek(args.id)),
    exec_interrupt: hostMethod({ id }, (args, { background }) => background.interrupt(args.id)),

    "mcp.call": hostMethod(
      { server: z.string(), tool: z.string(), args: z.record(z.string(), z.unknown()).nullish() },
      async ({ server, tool, args }, site, { signal }) => {
        const { mcp } = site.toolbox;
        await requireApproval(site, mcp.nameOf(server, tool), args ?? {}, signal);
        return mcp.call(server, tool, args ?? {}, signal);
      },
    ),
  }),
);

/** Assay's side of the `host` object. A rejection becomes a `RuntimeError` in the cell. */
export async function answerHostCall(site: CallSite, call: HostCall): Promise<unknown> {
  const method = METHODS.get(call.method);
  if (!method)
    throw new AssayError("usage.host", `host.${call.method} does not exist.`, {
      remedy: "help(host) lists what does.",
    });
  return await method(site, call);
}
