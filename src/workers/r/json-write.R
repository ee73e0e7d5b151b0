include("text")

# A named list is an object and any other list an array. A vector is a scalar, unless it is wrapped in `json_array`.
to_json <- function(value) {
  if (is.null(value)) return("null")
  if (!is.list(value) && !inherits(value, "json_array")) return(json_scalars(value))
  items <- if (is.list(value)) vapply(value, to_json, "") else json_scalars(unclass(value))
  if (is.null(names(value))) return(paste0("[", paste(items, collapse = ","), "]"))
  paste0("{", paste(sprintf("%s:%s", json_strings(names(value)), items), collapse = ","), "}")
}

json_array <- function(vector) {
  structure(as.vector(vector %||% character()), names = NULL, class = "json_array")
}

json_object <- function(fields = list()) {
  structure(fields, names = as.character(names(fields)))
}

json_scalars <- function(vector) {
  if (is.character(vector)) return(replace(json_strings(vector), is.na(vector), "null"))
  # `sprintf` ignores the option OutDec, but not LC_NUMERIC.
  texts <- if (is.logical(vector)) c("false", "true")[vector + 1L] else chartr(",", ".", sprintf("%.17g", vector + 0))
  replace(texts, !is.finite(vector), "null")
}

json_strings <- function(texts) {
  # By bytes, the result does not depend on the locale, which a cell may have changed.
  swap <- function(texts, old, new) gsub(old, new, texts, fixed = TRUE, useBytes = TRUE)
  texts <- swap(swap(swap(valid_utf8(texts), "\\", "\\\\"), "\"", "\\\""), "\n", "\\n")
  if (any(grepl("[\001-\037]", texts, perl = TRUE, useBytes = TRUE))) {
    for (code in 1:31) texts <- swap(texts, intToUtf8(code), sprintf("\\u%04x", code))
  }
  Encoding(texts) <- "UTF-8"
  sprintf("\"%s\"", texts)
}
