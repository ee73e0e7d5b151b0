import { stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { AssayError } from "../../../base/errors";
import { Confinement, type ResolvedPath } from "../../tools/files/confinement";
import { hostMethod, texts } from "./site";

const MAX_FILES = 1_000;

/** `host.send_files`. All paths are checked before the first is sent, and each keeps its place in the workspace. */
export const sendFiles = hostMethod({ paths: texts }, async ({ paths }, { toolbox, kernel }, { signal }) => {
  if (paths.length > MAX_FILES) {
    throw new AssayError("usage.host", `host.send_files takes at most ${MAX_FILES} files, not ${paths.length}.`, {
      remedy: "Send them in several calls.",
    });
  }
  const confinement = await Confinement.of(toolbox.scope);
  const places = await Promise.all(paths.map(async (path) => requireFile(await confinement.resolve(path, "read"))));
  for (const { real, shown } of kernel.sharesFiles ? [] : places) {
    await kernel.sendFile(real, `${kernel.cwd}/${shown}`, signal);
  }
  return places.map(({ shown }) => shown);
});

async function requireFile(place: ResolvedPath): Promise<ResolvedPath> {
  const inside = !isAbsolute(place.shown);
  if (inside && (await stat(place.real).catch(() => null))?.isFile()) return place;
  const problem = inside ? "does not exist, or is not an ordinary file" : "is outside the workspace";
  throw new AssayError("usage.host", `${place.shown} ${problem}.`, {
    remedy: "Name files of the workspace, one by one.",
  });
}
