import { mkdtemp, readdir, rm } from "node:fs/promises";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { AssayError, codeOf } from "../../base/errors";
import { rebuilds } from "../../protocol/generation";
import type { Variable } from "../../protocol/variables";
import type { Kernel, ServiceRequest } from "../kernels/kernel";
import { variableSchema } from "./inspection";
import {
  discardStaging,
  loadParts,
  minorVersion,
  partSchema,
  reachesOurFiles,
  skippedSchema,
  stagingFolder,
  type SkippedVariable,
} from "./parts";
import { parseResult } from "./results";

let cleanup: Promise<void> | undefined;
const SHARED_BYTES = 16 * 2 ** 30;

const planSchema = z.object({
  groups: z.array(z.object({ names: z.array(z.string()), uses: z.array(z.string()) })),
  skipped: z.array(skippedSchema),
  variables: z.array(variableSchema),
  modules: z.array(z.string().regex(/^\w+$/)),
});
const writtenSchema = z.object({ parts: z.array(partSchema), digest: z.string() });
type Exported = z.infer<typeof planSchema> & z.infer<typeof writtenSchema>;

/** The values that `share=` named, as they were at the call. They outlive the kernel that they came from. */
export class SharedVariables {
  /** The same for equal values, whichever kernel or cell made them. */
  readonly digest: string;
  /** Those named, and the variables that their functions use. */
  readonly variables: Variable[];
  /** The installed packages that loading will import. */
  readonly modules: string[];
  readonly #parts: Exported["parts"];

  private constructor(
    private readonly folder: string,
    private readonly writer: { version: string; sandboxed: boolean },
    exported: Exported,
  ) {
    this.digest = exported.digest;
    this.variables = exported.variables;
    this.modules = exported.modules;
    this.#parts = exported.parts;
  }

  /** `request` is that of the host call, since the kernel is inside a cell. `onModules` is called before the writing. */
  static async export(
    kernel: Kernel,
    request: ServiceRequest,
    names: string[],
    signal: AbortSignal,
    onModules?: (modules: string[]) => void,
  ): Promise<SharedVariables> {
    const plan = await parseResult(planSchema, request("sharing.plan", { names, limitBytes: SHARED_BYTES }, signal));
    if (plan.skipped.length > 0) throw refusal(plan.skipped);
    onModules?.(plan.modules);
    const folder = await makeShareFolder();
    // A replay can read Assay's folders, but may be unable to write there.
    const staging = reachesOurFiles(kernel) && !rebuilds(kernel.generation) ? null : stagingFolder(kernel);
    try {
      const params = { groups: plan.groups, folder: staging ?? folder };
      const written = await parseResult(writtenSchema, request("sharing.write", params, signal));
      for (const { file } of staging ? written.parts : []) {
        await kernel.fetchFile(`${staging}/${file}`, join(folder, file), signal);
      }
      const writer = { version: minorVersion(kernel.generation.environment.version), sandboxed: kernel.sandboxed };
      return new SharedVariables(folder, writer, { ...plan, ...written });
    } catch (error) {
      await rm(folder, { recursive: true, force: true });
      throw error;
    } finally {
      if (staging) await discardStaging(request, staging);
    }
  }

  /** Arrays are mapped copy-on-write: kernels share their memory, and each one's changes stay its own. */
  async loadInto(kernel: Kernel, signal: AbortSignal): Promise<void> {
    const reason = this.#mismatch(kernel);
    if (reason) throw refusal(this.#parts.flatMap(({ names }) => names).map((name) => ({ name, reason })));
    const parts = this.#parts.map((part) => ({ ...part, path: join(this.folder, part.file) }));
    const { missing } = await loadParts(kernel, "sharing.load", parts, signal);
    if (missing.length > 0) throw refusal(missing);
  }

  /** Kernels keep what they have loaded. Windows cannot remove a mapped file: a later share does. */
  async dispose(): Promise<void> {
    await rm(this.folder, { recursive: true, force: true }).catch(() => undefined);
  }

  #mismatch(kernel: Kernel): string | null {
    const version = minorVersion(kernel.generation.environment.version);
    if (version !== this.writer.version)
      return `It is from Python ${this.writer.version}, and the child runs ${version}.`;
    if (this.writer.sandboxed && !kernel.sandboxed) return "It was made in the sandbox, and the child runs outside it.";
    return null;
  }
}

function refusal(skipped: SkippedVariable[]): AssayError {
  const problems = skipped.map(({ name, reason }) => `Cannot share "${name}". ${reason}`);
  return new AssayError("usage.share", problems.join(" "), {
    remedy: "Correct `share`, or let the child make that value itself.",
  });
}

/** A private temporary folder. Its name says whose it is, so that what a killed host left can be removed. */
async function makeShareFolder(): Promise<string> {
  const prefix = `assay-share-${hostname()}-`;
  await (cleanup ??= removeAbandoned(prefix));
  return mkdtemp(join(tmpdir(), `${prefix}${process.pid}-`));
}

async function removeAbandoned(prefix: string): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const pid = name.startsWith(prefix) ? /^(\d+)-\w{6}$/.exec(name.slice(prefix.length))?.[1] : undefined;
    if (pid === undefined || !isGone(Number(pid))) continue;
    // It may be another user's.
    await rm(join(tmpdir(), name), { recursive: true, force: true }).catch(() => undefined);
  }
}

function isGone(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
