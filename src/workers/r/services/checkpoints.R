# Writes and loads checkpoints. The contract is in docs/variables.md.

include("snapshots/packages", "snapshots/part-file", "snapshots/writing")

# By file, the parts that this kernel wrote or loaded; and by name, why a variable is in none of them.
saved <- list(parts = list(), reasons = character())

checkpoints_write <- function(params) {
  dir.create(params$folder, recursive = TRUE, mode = "0700")
  names <- c(variable_names(), attached_packages())
  unchanged <- setdiff(names, session$unsaved)
  held <- intersect(vapply(params$parts, `[[`, "", "file"), names(saved$parts))
  kept <- Filter(function(part) all(part$names %in% unchanged), saved$parts[held])
  reasons <- saved$reasons[names(saved$reasons) %in% unchanged]

  written <- write_variables(setdiff(names, names(reasons)), kept, params$folder, params$limitBytes)
  remember_saved(written$parts, c(reasons, written$reasons))
  list(
    asOfCellId = session$last_cell_id,
    holdsData = length(variable_names()) > 0L,
    parts = lapply(unname(saved$parts), function(part) {
      list(file = part$file, names = json_array(listed_names(part$names)), bytes = part$bytes)
    }),
    skipped = reason_rows(saved$reasons)
  )
}

checkpoints_load <- function(params) {
  parts <- list()
  reasons <- character()
  # Packages go first, since a value may need the library that they came from.
  is_packages <- vapply(params$parts, function(part) any(startsWith(as.character(part$names), "package:")), NA)
  for (part in params$parts[order(!is_packages)]) {
    loaded <- load_part(part)
    reasons <- c(reasons, loaded$reasons)
    if (length(loaded$reasons) == 0L) parts[[part$file]] <- loaded$part
  }
  if (any(startsWith(variable_names(), ".__"))) methods::cacheMetaData(globalenv())
  remember_saved(parts, character())
  restored <- setdiff(unlist(lapply(params$parts, `[[`, "names")), names(reasons))
  list(restored = json_array(restored), missing = reason_rows(reasons))
}

checkpoints_discard <- function(params) {
  unlink(params$folder, recursive = TRUE, expand = FALSE)
  NULL
}

remember_saved <- function(parts, reasons) {
  suspendInterrupts({
    saved <<- list(parts = parts, reasons = reasons)
    session$unsaved <- NULL
  })
}

# The variables in which S4 keeps its classes and methods are saved, and not listed.
listed_names <- function(names) {
  names[!startsWith(names, ".__") & names != ".requireCachedGenerics"]
}

reason_rows <- function(reasons) {
  lapply(listed_names(as.character(names(reasons))), function(name) list(name = name, reason = reasons[[name]]))
}
