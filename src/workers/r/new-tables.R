# A line for the model about each data frame that a cell made or reshaped.

include("text", "values/bindings")

NAME_CHARACTERS <- 60L

# By name, the shape and the first columns that the model was last told of.
told_tables <- list()

# `names` are those that the cell rebound or mentioned.
describe_new_tables <- function(names) {
  told_tables <<- told_tables[names(told_tables) %in% variable_names()]
  changed <- list()
  for (name in grep("^[^.]", intersect(names, variable_names()), value = TRUE)) {
    old <- told_tables[[name]]
    new <- told_tables[[name]] <<- outline_of(peek(name))
    if (!is.null(new) && !identical(old, new)) changed[[name]] <- list(old = old, new = new)
  }
  shown <- utils::tail(names(changed), limits$tablesPerCell)
  lines <- vapply(shown, function(name) table_line(name, changed[[name]]$old, changed[[name]]$new), "")
  c(lines, if (length(changed) > length(shown)) sprintf("lines are left out for %d more", length(changed) - length(shown)))
}

outline_of <- function(value) {
  if (!is.list(value) || !inherits(value, "data.frame")) return(NULL)
  all_names <- attr(value, "names", exact = TRUE)
  first <- seq_len(min(length(all_names), limits$tableLineColumns))
  types <- character()
  for (at in first) types[[at]] <- class(.subset2(value, at))[[1]]
  quoted <- encodeString(shorten(all_names[first], NAME_CHARACTERS), quote = "'")
  list(shape = c(.row_names_info(value, 2L), length(all_names)), columns = paste(quoted, types))
}

table_line <- function(name, old, new) {
  counts <- function(outline) with_commas(outline$shape)
  size <- sprintf("%s: %s rows x %s columns", shorten(name, NAME_CHARACTERS), counts(new)[[1]], counts(new)[[2]])
  if (!is.null(old) && !identical(old$shape, new$shape)) {
    size <- sprintf("%s (was %s)", size, paste(counts(old), collapse = " x "))
  }
  if (identical(old$columns, new$columns)) return(size)
  parts <- new$columns
  counted <- as.numeric(new$shape[[1]]) * length(parts) <= limits$tableLineValues
  for (at in if (counted) seq_along(parts)) {
    missing <- count_missing(.subset2(peek(name), at))
    if (missing > 0L) parts[[at]] <- sprintf("%s (%s missing)", parts[[at]], with_commas(missing))
  }
  more <- new$shape[[2]] - length(parts)
  if (more > 0L) parts <- c(parts, sprintf("and %s more", with_commas(more)))
  paste0(size, ": ", paste(parts, collapse = ", "), if (!counted) "; missing values not counted")
}

count_missing <- function(column) {
  if (is.atomic(column) && anyNA(column)) sum(is.na(column)) else 0L
}
