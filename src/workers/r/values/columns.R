# A data frame, a matrix or a vector as rows and columns, and their values as text.

include("values/contents", "values/preview")

is_tabular <- function(value) {
  if (is.data.frame(value)) return(TRUE)
  is.atomic(value) && !is_unread(value) && plain_length(value) > 1L && length(attr(value, "dim", exact = TRUE)) <= 2L
}

# `column(position, rows)` gives a vector or a list, and `labels(rows)` the names of rows. NULL stands for all rows.
as_table <- function(value) {
  if (is.data.frame(value)) return(frame_table(value))
  size <- c(attr(value, "dim", exact = TRUE) %||% plain_length(value), 1L)
  names <- attr(value, "dimnames") %||% list(attr(value, "names"))
  numbered <- if (length(size) > 2L) sprintf("[,%d]", seq_len(size[[2]])) else "value"
  list(
    height = size[[1]],
    width = size[[2]],
    names = (if (length(names) > 1L) names[[2]]) %||% numbered,
    labels = function(rows) names[[1]][rows] %||% sprintf("%.0f", rows + 0),
    column = function(position, rows) slice(value, (position - 1) * size[[1]] + (rows %||% seq_len(size[[1]])))
  )
}

frame_table <- function(frame) {
  height <- .row_names_info(frame, 2L)
  width <- plain_length(frame)
  list(
    height = height,
    width = width,
    names = attr(frame, "names") %||% character(width),
    labels = function(rows) cell_texts(if (.row_names_info(frame) < 0L) rows else attr(frame, "row.names")[rows]),
    column = function(position, rows) column_rows(.subset2(frame, position), rows, height)
  )
}

# A column may itself be a matrix or a data frame. Each of its rows is then one item of a list.
column_rows <- function(column, rows, height) {
  if (inherits(column, "POSIXlt")) column <- as.POSIXct.POSIXlt(column)
  if (!is.data.frame(column) && plain_length(column) == height) {
    return(if (is.null(rows) && is.null(attr(column, "dim"))) column else slice(column, rows %||% seq_len(height)))
  }
  lapply(rows %||% seq_len(height), function(row) {
    if (is.data.frame(column)) return(lapply(unclass(column), slice, row))
    .subset(column, seq(row, plain_length(column), height))
  })
}

# NA where a value is missing. Only R's own classes are formatted: any other's method could be slow, or the user's.
cell_texts <- function(values, digits = 15L) {
  if (inherits(values, "integer64") && isNamespaceLoaded("bit64")) return(bit64::as.character.integer64(values))
  plain <- as.vector(unclass(values))
  texts <- if (is.list(plain)) {
    vapply(plain, preview, "", limits$tableCellCharacters, USE.NAMES = FALSE)
  } else if (is.factor(values)) {
    attr(values, "levels")[plain]
  } else if (inherits(values, "Date")) {
    format.Date(.Date(plain))
  } else if (inherits(values, "POSIXct")) {
    format.POSIXct(.POSIXct(plain, attr(values, "tzone")), "%Y-%m-%d %H:%M:%OS")
  } else if (is.double(plain)) {
    trimws(paste(sprintf("%.*g", digits, plain), if (inherits(values, "difftime")) attr(values, "units")))
  } else {
    as.character(plain)
  }
  replace(texts, is_missing(plain), NA)
}

is_missing <- function(values) {
  if (inherits(values, "integer64")) return(is.na(cell_texts(values)))
  plain <- unclass(values)
  if (is.list(plain)) is.na(plain) | vapply(plain, is.null, NA) else is.na(plain)
}
