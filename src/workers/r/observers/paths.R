# Which files provenance is about, and the names that it knows them by.

is_absolute <- function(path) {
  grepl("^([A-Za-z]:)?/", path)
}

# Works for a file that does not exist yet. A link in the workspace keeps its name, since it may lead elsewhere later.
absolute_path <- function(paths) {
  paths <- path.expand(paths)
  if (.Platform$OS.type == "windows") paths <- chartr("\\", "/", paths)
  paths <- ifelse(is_absolute(paths), paths, paste(getwd(), paths, sep = "/"))
  paths <- sub("(.)/$", "\\1", gsub("(?<=.)/(\\.?/)+|/\\.$", "/", paths, perl = TRUE))
  indirect <- !startsWith(paths, paste0(session$workspace, "/")) | grepl("/..", paths, fixed = TRUE)
  replace(as.character(paths), indirect, vapply(paths[indirect], resolved_path, ""))
}

resolved_path <- function(path) {
  if (dir.exists(path) || dirname(path) == path) return(normalizePath(path, "/", mustWork = FALSE))
  paste(sub("/$", "", resolved_path(dirname(path))), basename(path), sep = "/")
}

as_prefixes <- function(folders) {
  paste0(sub("/$", "", normalizePath(folders, "/", mustWork = FALSE)), "/")
}

# Gives a function from an absolute path to its label: relative to the workspace, absolute outside it, or NULL.
path_labeller <- function() {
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
    is_data <- sub(".*\\.", "", sub("\\.gz$", "", tolower(path))) %in% session$folders$dataSuffixes
    of_libraries <- ((hidden || of_system) && !is_data) || any(startsWith(path, environment))
    if (!skipped && (inside || !of_libraries)) label
  }
}
