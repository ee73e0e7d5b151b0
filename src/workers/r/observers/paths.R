# Which files provenance is about, and the names that it knows them by.

WATCHED_FILES <- 20000L
NOT_DATA <- "(^|/)(\\.git|\\.venv|\\.pixi|node_modules|site-packages|renv/library)/"
SYSTEM_FOLDERS <- c("/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/run", "/var/cache", "/System", "/Library")
# People's own files within those: disks and shares on Linux, and what macOS syncs with iCloud, Dropbox and the like.
DATA_FOLDERS <- c("/run/media", "/System/Volumes/Data", "~/Library/CloudStorage", "~/Library/Mobile Documents")
# Google Drive keeps a folder that someone has shared under the one name that is let through.
HIDDEN <- "/\\.(?!shortcut-targets-by-id/)|/AppData/"

is_absolute <- function(path) {
  grepl("^([A-Za-z]:)?/", path)
}

# Works for a file that does not exist yet.
absolute_path <- function(path) {
  paste(sub("/$", "", normalizePath(dirname(path), "/", mustWork = FALSE)), basename(path), sep = "/")
}

# Gives a function from an absolute path to its label: relative to the workspace, absolute outside it, or NULL.
path_labeller <- function() {
  as_prefixes <- function(folders) paste0(sub("/$", "", normalizePath(folders, "/", mustWork = FALSE)), "/")
  workspace <- as_prefixes(session$workspace)
  private <- as_prefixes(c(R.home(), .libPaths(), session$scratch, tempdir(), worker_folder))
  private <- private[!startsWith(workspace, private)]
  system <- as_prefixes(c(SYSTEM_FOLDERS, "~/Library"))
  data <- as_prefixes(c(DATA_FOLDERS, file.path(Sys.getenv("XDG_RUNTIME_DIR", "/run"), "gvfs")))
  environment <- as_prefixes(as.character(session$root))

  function(path) {
    if (!is_absolute(path) || any(startsWith(path, private))) return(NULL)
    inside <- startsWith(path, workspace)
    label <- if (inside) substring(path, nchar(workspace) + 1L) else path
    of_system <- any(startsWith(path, system)) && !any(startsWith(path, data))
    hidden <- !inside && (of_system || any(startsWith(path, environment)) || grepl(HIDDEN, path, perl = TRUE))
    if (!hidden && !grepl(NOT_DATA, label)) label
  }
}
