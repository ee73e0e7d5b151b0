# Conversions that turn values into missing ones, and dates that are read in the wrong order.

MISSING_WORDS <- c("", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "missing", "unknown", ".", "-", "--", "?")
TO_NUMBERS <- c("as.numeric", "as.double", "as.integer")
# With one of these around it, a conversion was expected to fail.
EXPECTING_GAPS <- c("is.na", "ifelse", "if_else", "case_when", "na_if", "replace")

watch_conversions <- function() {
  watch_calls("base", c("as.Date", "as.POSIXct", "strptime"), watch_dates)
  watch_calls("base", "factor", function(frame, value) {
    if (!"exclude" %in% names(watched_call())) check_conversion(frame$x, value, "Making a factor of")
  })
  watch_calls("base", "cut.default", function(frame, value) check_conversion(frame$x, value, "Binning"), "cut")
  parsers <- paste0("parse_", c("double", "integer", "number", "date", "datetime", "factor"))
  watch_calls("readr", parsers, function(frame, value) check_conversion(frame$x, value, "Parsing"))
  watch_calls("dplyr", c("mutate", "transmute"), watch_mutate)
  watch_calls("base", "suppressWarnings", watch_suppressed)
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
  } else if (has_other_order(text, value, rows, pattern)) {
    "were read in an order of day and month that some of them cannot have"
  } else if (is_order_doubtful(dates)) {
    "could be in either order, and as they were read, none falls after the 12th of its month"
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

# R never guesses between day and month, so the order was the user's choice. These two are the signs of a wrong one.
has_other_order <- function(text, value, rows, pattern) {
  failed <- unique(as.character(text[is.na(value) & grepl(pattern, text)]))
  field <- function(text, number) as.integer(sub(pattern, paste0("\\", number), text))
  month <- if (all(field(text[rows], 1L) == as.POSIXlt(value[rows])$mon + 1L)) 1L else 2L
  any(field(failed, month) %in% 13:31 & field(failed, 3L - month) %in% 1:12)
}

is_order_doubtful <- function(dates) {
  if (length(dates$mday) < 12L || any(dates$mday > 12L)) return(FALSE)
  has_years <- length(unique(dates$year)) > 1L
  is_monthly <- length(unique(dates$mday)) == 1L && (has_years || dates$mday[[1L]] == 1L)
  is_one_month <- length(unique(dates$mon)) == 1L && !has_years
  !is_monthly && !is_one_month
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
    check_conversions_in(code, frame)
  })
}

# To silence the warning is not to have seen which values were lost.
watch_suppressed <- function(frame, value) {
  code <- watched_call()[[2L]]
  if (!any(TO_NUMBERS %in% all.names(code)) || !should_inspect()) return()
  if (any(EXPECTING_GAPS %in% all.names(rest_of_cell()))) return()
  check_conversions_in(code, ask_frame(frame, parent.frame))
}

check_conversions_in <- function(code, scope) {
  for (argument in converted_in(code)) check_numbers(plain_value_or_null(argument, scope), column_named_in(argument))
}

check_numbers <- function(text, name) {
  if (is.data.frame(text)) Map(check_numbers, text, names(text))
  if (is.character(text)) report_lost_values(name, text[is.na(as.numeric(text))], length(text), "Making numbers of")
}

# The arguments of the conversions to numbers in that code.
converted_in <- function(code) {
  if (!is.call(code) || called_name(code) %in% EXPECTING_GAPS) return(list())
  if (called_name(code) %in% TO_NUMBERS && length(code) == 2L) return(list(code[[2L]]))
  is_applied <- called_name(code) %in% c("lapply", "sapply") && length(code) == 3L
  if (is_applied && code_text(code[[3L]]) %in% TO_NUMBERS) return(list(code[[2L]]))
  do.call(c, lapply(Filter(is.call, as.list(code)), converted_in), quote = TRUE)
}
