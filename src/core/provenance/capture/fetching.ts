import { messageOf } from "../../../base/errors";
import type { Attribution } from "../../../protocol/artifact";
import type { Archive } from "../archive/archive";
import { MAX_FILES_PER_CELL } from "../archive/limits";
import { claimOn, type Contender } from "./attribution";
import { changedThere, fetchInto, hashThere, mayFetch } from "./kernel-files";
import type { Outputs } from "./outputs";
import type { Report } from "./report";

/** Brings back what a kernel on another file system wrote. A file that does not arrive is told in `notes`. */
export async function fetchedOutputs(
  archive: Archive,
  own: Contender,
  report: Report,
  notes: string[],
): Promise<Outputs> {
  const { kernel, window } = own;
  const wanted = [...(await writtenThere(own, report))];
  const paths = wanted.map(([path]) => path);
  const [local, remote] = await Promise.all([archive.hash(paths), hashThere(kernel, paths).catch(() => [])]);
  const outputs: Outputs = {
    files: new Map(),
    newFolders: [],
    newFiles: [],
    displaced: [],
    replacedUnseen: [],
    truncated: wanted.length >= MAX_FILES_PER_CELL,
  };
  for (const [index, [path, attribution]] of wanted.entries()) {
    const [here, there] = [local[index], remote[index]];
    const changedHere = here && (window.paths.has(path) || here.changedMs >= window.sinceMs);
    if (here && (typeof there === "string" ? here.sha256 === there : changedHere && kernel.cwd === archive.workspace)) {
      // The folder may be shared after all. If not, the file was sent from here, or has come back already.
      if (attribution === "observed" || changedHere) outputs.files.set(path, attribution);
      continue;
    }
    try {
      if (there === false) throw new Error("it is larger than 1 GB, or cannot be read.");
      const [displaced] = here ? await archive.keep([path]) : [];
      if (here && !displaced?.stored)
        throw new Error("it would replace a file here of which Assay cannot keep a copy.");
      for (const rival of own.rivals) if (rival.kernel.sharesFiles) rival.foreign.add(path);
      await fetchInto(kernel, `${kernel.cwd}/${path}`, archive.workspace, path);
      if (displaced) outputs.displaced.push({ ...displaced, path });
      outputs.files.set(path, attribution);
    } catch (error) {
      notes.push(`${path} was not brought back from ${kernel.generation.requested.name}: ${messageOf(error)}`);
    }
  }
  return outputs;
}

async function writtenThere(own: Contender, report: Report): Promise<Map<string, Attribution>> {
  const { kernel, rivals } = own;
  const written = new Map<string, Attribution>(report.writes.filter(mayFetch).map((path) => [path, "observed"]));
  const neighbours = [...rivals].filter((rival) => !rival.kernel.sharesFiles && rival.kernel.cwd === kernel.cwd);
  const unseen = report.native && kernel.alive ? await changedThere(kernel).catch(() => []) : [];
  for (const path of unseen.filter((path) => !written.has(path))) {
    const theirs = neighbours.some(({ ended }) => ended?.report.writes.includes(path));
    const able = neighbours.filter((rival) => rival.kernel.generation.agentId !== kernel.generation.parentAgentId);
    const likelier = able.some((rival) => claimOn(path, rival) > claimOn(path, own));
    if (!theirs && !likelier) written.set(path, able.length > 0 ? "ambiguous" : "inferred");
  }
  return written;
}
