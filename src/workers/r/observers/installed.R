# Gives a function that lists the packages within R's reach, or NULL if they are as it last said. Assay cannot see
# those of another machine, nor the libraries that renv or a cell has chosen.
watch_installed <- function() {
  known <- NULL
  on_disk <- NULL
  said <- NULL
  function() {
    conda <- file.path(session$root, "conda-meta")
    stamp <- list(.libPaths(), file.mtime(c(.libPaths(), conda)))
    if (!identical(stamp, known)) {
      known <<- stamp
      records <- list.files(conda, "^.+-[^-]+-[^-]+[.]json$")
      on_disk <<- list(
        packages = utils::installed.packages(noCache = TRUE)[, c("Package", "Version"), drop = FALSE],
        conda = cbind(sub("(-[^-]+){2}$", "", records), sub(".*-(.+)-.*", "\\1", records))
      )
    }
    replaced <- replaced_since_loading(on_disk$packages)
    if (identical(list(stamp, replaced), said)) return(NULL)
    said <<- list(stamp, replaced)
    of_conda <- cbind(sprintf("r-%s", tolower(replaced[, 1L])), chartr("-", "_", replaced[, 2L]))
    list(
      packages = versions_by_name(rbind(replaced, on_disk$packages)),
      condaPackages = versions_by_name(rbind(of_conda[of_conda[, 1L] %in% on_disk$conda[, 1L], ], on_disk$conda))
    )
  }
}

# A package goes on running as it was loaded, whatever has been installed over it. Gives those names and versions.
replaced_since_loading <- function(installed) {
  loaded <- sort(loadedNamespaces())
  versions <- vapply(loaded, function(name) unname(getNamespaceVersion(name)), "", USE.NAMES = FALSE)
  same <- versions == installed[match(loaded, installed[, 1L]), 2L]
  cbind(loaded, versions)[is.na(same) | !same, , drop = FALSE]
}

# Of two with one name, the first is the one that R loads.
versions_by_name <- function(rows) {
  json_object(structure(as.list(rows[, 2L]), names = rows[, 1L])[!duplicated(rows[, 1L])])
}
