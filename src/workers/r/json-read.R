# Parses the host's JSON, which is well formed. Objects and arrays both become lists.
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
