# Codes for "missing", such as -999, that stand among real measurements.

SENTINEL_PATTERN <- "^(-9|-?9{2,}([.]9+)?|-?8{3,}|-7{3,})$"
FEWEST_MEASUREMENTS <- 4L
CHECKED_COLUMNS <- 300L

watch_means <- function() {
  watch_calls("base", "mean.default", generic = "mean", function(frame, value) {
    check_summarised(frame$x, column_given(frame), "The mean of")
  })
  watch_calls("stats", c("sd", "median"), function(frame, value) {
    check_summarised(frame$x, column_given(frame), paste(as_names(watched$call$name), "of"))
  })
  watch_calls("base", "colMeans", function(frame, value) {
    if (!should_inspect()) return()
    for (name in utils::head(colnames(frame$x), CHECKED_COLUMNS)) check_summarised(frame$x[, name], name, "The mean of")
  })
}

# For values that go into a statistic. Their table's read may have told of the code already.
check_summarised <- function(values, name, title) {
  found <- sentinel_in(values)
  if (is.null(found) || paste(name, found$code) %in% watched$sentinels) return()
  add_finding(
    "sentinel", c(name, found$code),
    title, " ", as_names(name), " takes in ", as_values(found$code), ", which looks like a code for missing, in ",
    share_of(found$count, length(values), "value"), ", while the others run from ", found$span
  )
}

# For a table that has just been read.
check_sentinels <- function(table, origin) {
  found <- Filter(Negate(is.null), lapply(table, sentinel_in))
  codes <- vapply(found, `[[`, 0, "code")
  for (code in Filter(Negate(is_dealt_with), unique(codes))) {
    columns <- found[codes == code]
    watched$sentinels <- union(watched$sentinels, paste(names(columns), code))
    add_finding(
      "sentinel", c(names(columns), code),
      as_names(names(columns)[[1L]]), origin, " has ", as_values(code), ", which looks like a code for missing, in ",
      share_of(columns[[1L]]$count, rows_in(table), "row"), ", while its other values run from ", columns[[1L]]$span,
      if (length(columns) > 1L) paste("; it is also in", in_words(as_names(names(columns)[-1L])))
    )
  }
}

# Whether the cell goes on to name the code, as it does to replace it.
is_dealt_with <- function(code) {
  rest <- unlist(lapply(rest_of_cell(), deparse))
  any(grepl(paste0("(?<![\\w.])\\Q", as_values(abs(code)), "\\E(?![\\d.])"), rest, perl = TRUE))
}

sentinel_in <- function(values) {
  if (!is.numeric(values) || is.object(values) || length(values) <= FEWEST_MEASUREMENTS) return(NULL)
  ends <- unname(values[c(which.min(values), which.max(values))])
  for (code in ends[grepl(SENTINEL_PATTERN, sprintf("%.10g", ends))]) {
    others <- values[which(values != code)]
    count <- sum(values == code, na.rm = TRUE)
    if (length(others) >= FEWEST_MEASUREMENTS && stands_apart(code, count, range(others))) {
      return(list(code = code, count = count, span = paste(as_values(signif(range(others), 6L)), collapse = " to ")))
    }
  }
}

stands_apart <- function(code, count, span) {
  width <- span[[2L]] - span[[1L]]
  gap <- min(abs(code - span))
  # One 99, or one price of 999.99, may well be real.
  if (count == 1L && (abs(code) < 99 || (code > 0 && (code < 999 || code %% 1 != 0)))) return(FALSE)
  if (code < 0) span[[1L]] >= 0 || gap > width else width > 0 && gap > 2 * width
}
