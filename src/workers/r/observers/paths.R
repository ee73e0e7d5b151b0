# Which files provenance is about, and the names that it knows them by.

WATCHED_FILES <- 20000L
NOT_DATA <- "(^|/)(\\.git|\\.venv|\\.pixi|node_modules|site-packages|renv/library)/"
SYSTEM_FOLDERS <- c("/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/run", "/var/cache", "/System", "/Library")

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
  system <- as_prefixes(c(SYSTEM_FOLDERS, session$root))

  function(path) {
    if (!is_absolute(path) || any(startsWith(path, private))) return(NULL)
    inside <- startsWith(path, workspace)
    label <- if (inside) substring(path, nchar(workspace) + 1L) else path
    hidden <- !inside && (any(startsWith(path, system)) || grepl("/\\.|/AppData/", path))
    if (!hidden && !grepl(NOT_DATA, label)) label
  }
}
