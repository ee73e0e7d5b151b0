# A value as one row of the Variables view.

include("values/contents", "values/preview", "values/columns")

SIZE_SAMPLE <- 1000L

describe_value <- function(name, value) {
  row <- list(name = shorten(name, limits$previewCharacters), type = type_of(value), preview = preview(value))
  # One malformed object must not hide the other variables.
  details <- tryCatch(
    list(
      shape = if (!is.null(shape_of(value))) json_array(shape_of(value)),
      bytes = size_of(value),
      children = count_contents(value),
      tabular = is_tabular(value)
    ),
    error = function(error) list(shape = NULL, bytes = NULL, children = 0L, tabular = FALSE)
  )
  c(row, details)
}

type_of <- function(value) {
  if (is_unread(value)) unclass(value) else c(class(value))[[1]]
}

shape_of <- function(value) {
  if (is_unread(value) || is.null(value)) return(NULL)
  if (is.data.frame(value)) return(c(.row_names_info(value, 2L), plain_length(value)))
  if (inherits(value, "POSIXlt")) return(length(.subset2(value, "sec")))
  if (is.atomic(value) || is.list(value)) attr(value, "dim", exact = TRUE) %||% plain_length(value)
}

# `object.size` visits every string and item, so a long vector of them is judged by a sample.
size_of <- function(value, depth = 3L) {
  if (is_unread(value) || typeof(value) == "environment") return(NULL)
  count <- plain_length(value)
  if ((is.character(value) || is.list(value)) && count > SIZE_SAMPLE) {
    sample <- .subset(value, seq(1, count, length.out = SIZE_SAMPLE))
    return(round(as.numeric(utils::object.size(sample)) * count / SIZE_SAMPLE))
  }
  if (!is.list(value) || depth == 0L || count == 0L) return(as.numeric(utils::object.size(value)))
  sum(8 * count, unlist(lapply(seq_len(count), function(position) size_of(item_of(value, position), depth - 1L))))
}
