// Which folders hold no data. Every walk and watcher takes them from here, and each kernel is sent them as it starts.

/** What provenance never records: entries by their name, and environments by a file in them. */
export const SKIPPED = {
  names: [".git", "__pycache__", "node_modules", "site-packages", ".ipynb_checkpoints", ".venv", ".pixi", ".DS_Store"],
  markers: ["pyvenv.cfg", "conda-meta"],
};

/** A cell may read from these, so provenance follows them. In a listing or a search they are noise. */
const CACHES = /^(\.hg|\.svn|\.tox|renv|\.\w+_cache)$/;

/** `path` is relative, with forward slashes. */
export function isSkipped(path: string): boolean {
  return path.split("/").some((name) => SKIPPED.names.includes(name));
}

export function isSearched(folderName: string): boolean {
  return !isSkipped(folderName) && !CACHES.test(folderName);
}
