# Which files provenance is about, and the names that it knows them by.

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
  system <- as_prefixes(session$folders$system)
  data <- as_prefixes(c(session$folders$data, file.path(Sys.getenv("XDG_RUNTIME_DIR", "/run"), "gvfs")))
  environment <- as_prefixes(as.character(session$root))

  function(path) {
    if (!is_absolute(path) || any(startsWith(path, private))) return(NULL)
    inside <- startsWith(path, workspace)
    label <- if (inside) substring(path, nchar(workspace) + 1L) else path
    of_system <- any(startsWith(path, system)) && !any(startsWith(path, data))
    parts <- strsplit(label, "/", fixed = TRUE)[[1]]
    folders <- parts[-length(parts)]
    hidden <- any(startsWith(setdiff(parts, session$folders$hiddenData), ".")) || "AppData" %in% folders
    skipped <- any(folders %in% session$folders$skipped) || grepl("(^|/)renv/library/", label)
    if (!skipped && (inside || !(hidden || of_system || any(startsWith(path, environment))))) label
  }
}
