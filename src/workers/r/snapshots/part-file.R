# A part is one file with two serialized lists: what its values need, and the values.

include("flow/effects")

# Gives the part, with the environments and pointers that were met as `references`.
write_part <- function(names, folder, linked = FALSE) {
  values <- lapply(intersect(names, variable_names()), peek)
  # Two names for one data.table must still be that after a restore.
  addresses <- as.character(lapply(values, address_of))
  first <- match(addresses, addresses)
  header <- list(
    names = names,
    first = first,
    linked = linked,
    dependencies = mget(intersect(names, names(dependencies)), dependencies),
    libraries = .libPaths(),
    # The methods of a tibble come with its namespace, which nothing in the tibble names.
    namespaces = if (any(vapply(values, is.recursive, NA) | vapply(values, is.object, NA))) loadedNamespaces()
  )
  values[first != seq_along(values)] <- list(NULL)

  references <- list()
  note <- function(reference) {
    if (!inherits(reference, "srcfile")) references[[length(references) + 1L]] <<- reference
    NULL
  }
  path <- new_part_path(folder)
  connection <- file(path, "wb")
  on.exit(close(connection))
  serialize(header, connection, xdr = FALSE)
  serialize(values, connection, xdr = FALSE, refhook = note)
  flush(connection)
  # A full disk shows only now, as a file that is shorter than what was written.
  if (file.size(path) != seek(connection)) stop("The disk is full.")
  list(file = basename(path), names = names, bytes = file.size(path), linked = linked, references = references)
}

# `tempfile` does not draw on the cells' random numbers.
new_part_path <- function(folder) {
  tempfile(sprintf("%.0f-", as.numeric(Sys.time()) * 1000), folder, ".part")
}

# Gives the `part`, and by name the `reasons` for what did not come back.
load_part <- function(described) {
  connection <- file(described$path, "rb")
  on.exit(close(connection))
  header <- unserialize(connection)
  .libPaths(union(header$libraries, .libPaths()))
  part <- list(file = described$file, names = header$names, bytes = described$bytes, linked = header$linked)
  if (length(header$first) == 0L) return(list(part = part, reasons = attach_packages(header$names)))

  for (name in header$namespaces) requireNamespace(name, quietly = TRUE)
  # R only warns when it puts the global environment in the place of a package that is gone.
  strictly <- function(code) withCallingHandlers(code, warning = function(warning) stop(conditionMessage(warning)))
  reason <- failure_of(bind_values(strictly(unserialize(connection)), header), "It could not be loaded:")
  list(part = part, reasons = if (!is.null(reason)) structure(rep(reason, length(header$names)), names = header$names))
}

bind_values <- function(values, header) {
  # Without its spare columns, which no file keeps, a data.table cannot grow in place.
  revive <- function(value) if (inherits(value, "data.table")) data.table::setalloccol(value) else value
  list2env(structure(lapply(values, revive)[header$first], names = header$names), globalenv())
  for (name in header$names) set_dependencies(name, header$dependencies[[name]])
}
