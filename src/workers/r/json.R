# JSON in both directions, since base R has none.

include("text")

# Parses Assay's JSON, which is well formed. Objects and arrays both become lists.
from_json <- function(text) {
  # With these two escapes spelt as code points, every quote that is left opens or closes a string.
  text <- gsub("\\\"", "\\u0022", gsub("\\\\", "\\u005c", text, fixed = TRUE), fixed = TRUE)
  pieces <- strsplit(text, "\"", fixed = TRUE)[[1]]
  is_string <- seq_along(pieces) %% 2L == 0L
  strings <- unescape_json(pieces[is_string])
  skeleton <- paste(pieces[!is_string], collapse = "\"")
  tokens <- regmatches(skeleton, gregexpr("[][{}\"]|[-+.\\w]+", skeleton, perl = TRUE))[[1]]
  string_at <- cumsum(tokens == "\"")
  position <- 0L

  read_value <- function() {
    position <<- position + 1L
    switch(tokens[[position]],
      "\"" = strings[[string_at[[position]]]],
      "[" = read_until("]"),
      "{" = {
        items <- read_until("}")
        is_key <- seq_along(items) %% 2L == 1L
        structure(items[!is_key], names = as.character(items[is_key]))
      },
      true = TRUE,
      false = FALSE,
      null = NULL,
      as.numeric(tokens[[position]])
    )
  }
  read_until <- function(closing) {
    items <- list()
    while (tokens[[position + 1L]] != closing) items[length(items) + 1L] <- list(read_value())
    position <<- position + 1L
    items
  }
  read_value()
}

JSON_ESCAPES <- c("\\n" = "\n", "\\t" = "\t", "\\r" = "\r", "\\b" = "\b", "\\f" = "\f", "\\/" = "/")

unescape_json <- function(strings) {
  for (escape in names(JSON_ESCAPES)) strings <- gsub(escape, JSON_ESCAPES[[escape]], strings, fixed = TRUE)
  coded <- grepl("\\u", strings, fixed = TRUE)
  strings[coded] <- vapply(strsplit(strings[coded], "\\u", fixed = TRUE), decode_code_points, "")
  strings
}

# Each piece but the first starts with four hex digits. What an R string cannot hold becomes U+FFFD.
decode_code_points <- function(pieces) {
  codes <- strtoi(substr(pieces[-1L], 1L, 4L), 16L)
  rests <- substr(pieces[-1L], 5L, .Machine$integer.max)
  half <- codes %/% 0x400
  pairs <- which(half == 0x36 & rests == "" & c(half[-1L], 0) == 0x37)
  codes[pairs] <- 0x10000 + (codes[pairs] - 0xD800) * 0x400 + codes[pairs + 1L] - 0xDC00
  codes[codes == 0 | codes %/% 0x800 == 0x1B] <- 0xFFFD
  characters <- intToUtf8(codes, multiple = TRUE)
  characters[pairs + 1L] <- ""
  paste0(pieces[[1]], paste0(characters, rests, collapse = ""))
}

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
