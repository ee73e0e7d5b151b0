# What capture asks of a kernel on another file system.

include("observers/paths")

# The last answer, as times by label: a file of the cell before may be within a tick of this one.
reported_changes <- numeric()

# The files of the workspace that changed during the last cell.
provenance_changed <- function(params) {
  label_of <- path_labeller()
  folders <- normalizePath(session$workspace, "/")
  found <- numeric()
  scanned <- 0L
  tick <- limits$clockTickMs / 1000
  while (length(folders) > 0L && scanned < limits$scannedFiles) {
    paths <- list.files(folders, all.files = TRUE, full.names = TRUE, no.. = TRUE)
    paths <- paths[Sys.readlink(paths) %in% ""]
    scanned <- scanned + length(paths)
    status <- file.info(paths, extra_cols = FALSE)
    times <- pmax(as.numeric(status$ctime), if (.Platform$OS.type == "windows") as.numeric(status$mtime) else 0)
    during <- times >= session$cell_span[[1]] - tick & times <= session$cell_span[[2]] + tick
    for (index in which(during & !status$isdir)) found[label_of(paths[[index]])] <- times[[index]]
    folders <- Filter(function(folder) !is.null(label_of(paste0(folder, "/file"))), paths[which(status$isdir)])
  }
  repeated <- which(found == reported_changes[names(found)])
  reported_changes <<- found
  json_array(utils::head(setdiff(names(found), names(repeated)), limits$filesPerCell))
}

# NULL where there is no file; FALSE for one that is too large or cannot be hashed.
provenance_hashes <- function(params) {
  lapply(params$paths, function(label) {
    path <- if (is_absolute(label)) label else file.path(session$workspace, label)
    if (!utils::file_test("-f", path)) return(NULL)
    digest <- if (file.size(path) <= limits$hashedFileBytes) sha256_of(path)
    if (isTRUE(grepl("^[0-9a-f]{64}$", digest))) digest else FALSE
  })
}

# Forgets the seed that a cell has set, as a restore does.
provenance_unseed <- function(params) {
  chance$forget()
  NULL
}

# R has had its own only since 4.5.
sha256_of <- function(path) {
  own <- asNamespace("tools")$sha256sum
  if (!is.null(own)) return(unname(own(path)))
  command <- if (nzchar(Sys.which("sha256sum"))) "sha256sum" else c("shasum", "-a", "256")
  printed <- tryCatch(system2(command[[1]], command[-1L], stdin = path, stdout = TRUE), error = function(error) "")
  substr(printed, 1L, 64L)
}
