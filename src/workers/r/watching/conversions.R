# Conversions that turn values into missing ones, and dates that are read in the wrong order.

MISSING_WORDS <- c("", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "missing", "unknown", ".", "-", "--", "?")
TO_NUMBERS <- c("as.numeric", "as.double", "as.integer")
# With one of these around it, a conversion was expected to fail.
EXPECTING_GAPS <- c("suppressWarnings", "is.na", "ifelse", "if_else", "case_when", "na_if", "replace")

watch_conversions <- function() {
  watch_calls("base", c("as.Date", "as.POSIXct", "strptime"), watch_dates)
  watch_calls("base", "factor", function(frame, value) {
    if (!"exclude" %in% names(watched_call())) check_conversion(frame$x, value, "Making a factor of")
  })
  watch_calls("base", "cut.default", function(frame, value) check_conversion(frame$x, value, "Binning"), "cut")
  parsers <- paste0("parse_", c("double", "integer", "number", "date", "datetime", "factor"))
  watch_calls("readr", parsers, function(frame, value) check_conversion(frame$x, value, "Parsing"))
  watch_calls("dplyr", c("mutate", "transmute"), watch_mutate)
}

means_missing <- function(values) {
  is.na(values) | tolower(trimws(valid_utf8(as.character(values)))) %in% MISSING_WORDS
}

check_conversion <- function(before, after, action, name = column_given(watched$call$frame)) {
  if (length(before) != length(after) || !anyNA(after) || !should_inspect()) return()
  report_lost_values(name, before[is.na(after)], length(before), action)
}

report_lost_values <- function(name, lost, total, action) {
  lost <- lost[!means_missing(lost)]
  if (length(lost) == 0L) return()
  add_finding(
    "values-coerced", name,
    action, " ", as_names(name), " turned ", share_of(length(lost), total, "value"), " into NA, ", such_as(lost)
  )
}

watch_dates <- function(frame, value) {
  text <- frame$x
  if (!is.character(text) && !is.factor(text)) return()
  check_conversion(text, value, "Making dates of")
  pattern <- "^ *([0-9]{1,2})[-/.]([0-9]{1,2})[-/.]([0-9]{4}).*"
  if (length(text) != length(value) || !any(grepl(pattern, utils::head(text, 20L))) || !should_inspect()) return()
  rows <- which(!duplicated(text) & !is.na(value) & grepl(pattern, text))
  dates <- as.POSIXlt(value[rows])
  misreading <- if (length(rows) == 0L) {
    NULL
  } else if (all(dates$year + 1900L < 100L)) {
    "were read with the year first"
  } else if (is_monthly_series_swapped(dates)) {
    "could be in either order, and as they were read, all fall in the first 12 days of one month of each year"
  }
  if (is.null(misreading)) return()
  name <- column_given(frame)
  shown <- min(2L, length(rows))
  add_finding(
    "misread", c("dates", name),
    "The ", count_of(sum(!is.na(value)), "date"), " in ", as_names(name), " ", misreading, ": ",
    as_values(text[[rows[[shown]]]]), " became ",
    sprintf("%04d-%s", dates$year[[shown]] + 1900L, format(dates[shown], "%m-%d"))
  )
}

# R never guesses between day and month, so the order was the user's choice. This is the sign of a wrong one.
is_monthly_series_swapped <- function(dates) {
  length(unique(dates$mon)) == 1L && length(unique(dates$year)) > 1L && setequal(dates$mday, 1:12)
}

# dplyr keeps the warning of `as.numeric` to itself, but the column can be compared with what it was made from.
watch_mutate <- function(frame, value) {
  table <- frame$.data
  if (!is.data.frame(table) || !is.data.frame(value)) return()
  arguments <- as.list(watched_call())[-(1:2)]
  for (position in seq_along(arguments)) {
    used <- all.names(arguments[[position]])
    if (!any(used %in% TO_NUMBERS) || any(used %in% EXPECTING_GAPS)) next
    target <- names(arguments)[position]
    is_across <- !isTRUE(nzchar(target))
    sources <- if (is_across) intersect(names(table), names(value)) else intersect(used, names(table))
    if (!is_across && length(sources) != 1L) next
    for (source in sources) {
      after <- value[[if (is_across) source else target]]
      before <- table[[source]]
      if (is.character(before) && is.numeric(after)) check_conversion(before, after, "Making numbers of", source)
    }
  }
}

# `as.numeric` is a primitive, which cannot be watched. Its warning has no count, so its argument is worked out again.
notice_warning <- function(warning) {
  is_coercion <- identical(as.list(warning)$message, gettext("NAs introduced by coercion", domain = "R"))
  if (!is_coercion || watched$busy) return()
  frames <- sys.frames()
  unobtrusively(id = "as.numeric", name = "as.numeric", frame = environment(), if (should_inspect()) {
    for (frame in rev(frames)) {
      running <- ask_frame(frame, sys.function)
      if (identical(running, lapply) && is.primitive(frame$FUN) && is_users(frame)) {
        return(check_numbers(frame$X[[frame$i]], names(frame$X)[frame$i] %||% "the values"))
      }
      if (identical(topenv(frame), globalenv())) break
    }
    cell <- watched$statement$cell
    code <- if (identical(environment(running), parent.env(frame))) body(running) else cell$statements[[cell$current]]
    for (argument in converted_in(code)) {
      check_numbers(tryCatch(plain_value(argument, frame), error = function(error) NULL), column_named_in(argument))
    }
  })
}

check_numbers <- function(text, name) {
  if (is.character(text)) report_lost_values(name, text[is.na(as.numeric(text))], length(text), "Making numbers of")
}

# The arguments of the conversions to numbers in that code.
converted_in <- function(code) {
  if (!is.call(code) || called_name(code) %in% EXPECTING_GAPS) return(list())
  if (called_name(code) %in% TO_NUMBERS && length(code) == 2L) return(list(code[[2L]]))
  do.call(c, lapply(Filter(is.call, as.list(code)), converted_in), quote = TRUE)
}

WITHOUT_EFFECTS <- c("[[", "[", "(", "as.character", "format", "gsub", "sub", "substr", "trimws", "unlist")

# The value of code that has no effects. Any other code is an error, and is not run.
plain_value <- function(code, scope) {
  if (is.symbol(code)) return(plain_variable(as.character(code), scope))
  if (!is.call(code)) return(code)
  name <- called_name(code)
  if (name == "$") return(.subset2(plain_value(code[[2L]], scope), as.character(code[[3L]])))
  stopifnot(name %in% WITHOUT_EFFECTS)
  do.call(baseenv()[[name]], lapply(as.list(code)[-1L], plain_value, scope), quote = TRUE)
}

plain_variable <- function(name, scope) {
  # As in `table[, "column"]`.
  if (!nzchar(name)) return(TRUE)
  while (!exists(name, scope, inherits = FALSE)) scope <- parent.env(scope)
  value <- peek(name, scope)
  stopifnot(!is_unread(value), !is.environment(value))
  value
}
