# The parts of a finding's sentence.

NAMED_ITEMS <- 3L

count_of <- function(count, noun) {
  paste0(with_commas(count), " ", noun, if (count != 1) "s")
}

# "12 of 153 rows"
share_of <- function(count, total, noun) {
  paste(with_commas(count), "of", count_of(total, noun))
}

# "a, b, c and 4 more"
in_words <- function(items, total = length(items)) {
  if (total > NAMED_ITEMS) items <- c(items[seq_len(NAMED_ITEMS)], paste(with_commas(total - NAMED_ITEMS), "more"))
  last <- length(items)
  if (last == 1L) items else paste(paste(items[-last], collapse = ", "), "and", items[[last]])
}

as_names <- function(names) {
  paste0("`", shorten(gsub("`", "", names, fixed = TRUE), 60L), "`")
}

as_values <- function(values) {
  if (is.numeric(values)) return(vapply(values, format, "", scientific = FALSE, digits = 15L))
  ifelse(is.na(values), "NA", sprintf("\"%s\"", shorten(as.character(values), 40L)))
}

such_as <- function(values) {
  paste("such as", in_words(as_values(utils::head(unique(values), NAMED_ITEMS))))
}

code_text <- function(code) {
  shorten(paste(trimws(deparse(code, 200L, nlines = 2L)), collapse = " "), 60L)
}

# The name of the column that is the first argument of this frame's call.
column_given <- function(frame) {
  code <- watched_call()[[2L]]
  if (!identical(code, quote(X[[i]]))) return(column_named_in(code))
  loop <- ask_frame(frame, parent.frame)
  names(loop$X)[loop$i] %||% "the values"
}

TIDIED_ARGUMENT <- c(format = 2L, substr = 2L, sub = 4L, gsub = 4L)

# `Ozone` for `air$Ozone`, for `air[["Ozone"]]` and for `trimws(air$Ozone)`. Otherwise the code itself.
column_named_in <- function(code) {
  if (!is.call(code)) return(if (is.symbol(code)) as.character(code) else "the values")
  # In a list, since it may be the empty argument of `table[rows, ]`.
  last <- as.list(code)[length(code)]
  is_column <- called_name(code) == "$" || (called_name(code) %in% c("[[", "[") && is.character(last[[1L]]))
  if (is_column) return(as.character(last[[1L]]))
  position <- if (length(code) == 2L) 2L else TIDIED_ARGUMENT[called_name(code)]
  if (isTRUE(position <= length(code))) column_named_in(code[[position]]) else code_text(code)
}
