# One short line for any value, in time that does not grow with the value.

include("values/contents", "values/columns")

preview <- function(value, limit = limits$previewCharacters, depth = 2L) {
  text <- tryCatch(preview_text(value, limit, depth), error = function(error) NULL)
  shorten(text %||% sprintf("<%s>", class(value)[[1]]), limit)
}

# NULL where only the class can be told.
preview_text <- function(value, limit, depth) {
  if (is.null(value)) return("NULL")
  if (is_unread(value)) return("<not evaluated>")
  if (is.function(value)) return(sprintf("function(%s)", paste(names(formals(args(value))), collapse = ", ")))
  if (is.language(value)) return(deparse(`attributes<-`(value, NULL), 500L, nlines = 1L))
  if (is.data.frame(value)) {
    names <- attr(value, "names")
    return(if (length(names) == 0L) "no columns" else listed(utils::head(names, limits$previewItems), length(names)))
  }
  if (inherits(value, "POSIXlt")) value <- as.POSIXct.POSIXlt(value)
  if (is.atomic(value)) return(preview_vector(value, limit))
  if (!is.list(value) || depth == 0L) return(NULL)

  items <- contents(value, seq_len(limits$previewItems))
  texts <- vapply(items, preview, "", limit, depth - 1L)
  named <- !startsWith(names(items), "[[")
  texts[named] <- paste(valid_utf8(names(items)[named]), "=", texts[named])
  sprintf("%s(%s)", class(value)[[1]], listed(texts, plain_length(value)))
}

preview_vector <- function(vector, limit) {
  count <- plain_length(vector)
  if (count == 0L) return(sprintf("%s(0)", class(vector)[[1]]))
  texts <- shorten(cell_texts(slice(vector, seq_len(min(count, limits$previewItems))), digits = 7L), limit)
  if (is.character(vector)) texts <- encodeString(texts, quote = "\"")
  listed(replace(texts, is.na(texts), "NA"), count)
}

listed <- function(texts, total) {
  paste(c(valid_utf8(texts), if (total > length(texts)) ELLIPSIS), collapse = ", ")
}
