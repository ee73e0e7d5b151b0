# What the code before the cursor leaves open.

NAME_PATTERN <- "(?:[\\p{L}.][\\p{L}\\p{N}._]*|`[^`]+`)"
STEP_PATTERN <- sprintf("(?:(?:\\$|@|:::?)%s|\\[\\[(?:\"[^\"]*\"|'[^']*'|\\d+)\\]\\])", NAME_PATTERN)
TOKEN_PATTERN <- "(?s)#[^\\n]*|([\"'`])(?:\\\\.?|(?!\\1).)*+(\\1)?|[][(){},]"
CHAIN_CHARACTERS <- 300L

# `in_comment`; the open `string`, from its quote on; and the open `brackets`, innermost first. Each of those has its
# `mark`, the `owner` before it, the `commas` so far, and the text of its current `argument`.
read_cursor <- function(before) {
  found <- gregexpr(TOKEN_PATTERN, before, perl = TRUE)[[1]]
  tokens <- regmatches(before, list(found))[[1]]
  open <- list()
  for (index in seq_along(tokens)) {
    token <- tokens[[index]]
    at <- found[[index]]
    if (token %in% c("(", "[", "{")) open <- c(list(list(mark = token, at = at, commas = 0L, argument_at = at)), open)
    if (token %in% c(")", "]", "}")) open <- open[-1L]
    if (token == "," && length(open) > 0L) open[[1]][c("commas", "argument_at")] <- list(open[[1]]$commas + 1L, at)
  }

  last <- length(tokens)
  touches <- last > 0L && found[[last]] + nchar(tokens[[last]]) > nchar(before)
  unclosed <- touches && grepl("^[\"'`]", tokens[[last]]) && attr(found, "capture.length")[last, 2L] <= 0L
  list(
    before = before,
    in_comment = touches && startsWith(tokens[[last]], "#"),
    string = if (unclosed) tokens[[last]],
    brackets = lapply(open, function(bracket) {
      c(bracket[c("mark", "commas")], list(
        owner = chain_ending(substr(before, 1L, bracket$at - 1L)),
        argument = substring(before, bracket$argument_at + 1L)
      ))
    })
  )
}

# The likes of `fit$model[["x"]]` or `stats::lm` that the text ends with, or "".
chain_ending <- function(text) {
  ending(text, sprintf("%s%s*", NAME_PATTERN, STEP_PATTERN))
}

ending <- function(text, pattern) {
  tail <- substring(text, nchar(text) - CHAIN_CHARACTERS)
  c(regmatches(tail, regexpr(paste0("(?:", pattern, ")\\z"), tail, perl = TRUE)), "")[[1]]
}
