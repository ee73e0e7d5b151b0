# Gives a function that lists the packages within R's reach, or NULL if they are as it last said. Assay cannot see
# those of another machine, nor the libraries that renv or a cell has chosen.
watch_installed <- function() {
  known <- NULL
  function() {
    conda <- file.path(session$root, "conda-meta")
    stamp <- list(.libPaths(), file.mtime(c(.libPaths(), conda)))
    if (identical(stamp, known)) return(NULL)
    known <<- stamp
    records <- list.files(conda, "^.+-[^-]+-[^-]+[.]json$")
    list(
      packages = versions_by_name(utils::installed.packages()[, c("Package", "Version"), drop = FALSE]),
      condaPackages = versions_by_name(cbind(sub("(-[^-]+){2}$", "", records), sub(".*-(.+)-.*", "\\1", records)))
    )
  }
}

# Of two with one name, the first is the one that R loads.
versions_by_name <- function(rows) {
  json_object(structure(as.list(rows[, 2L]), names = rows[, 1L])[!duplicated(rows[, 1L])])
}
