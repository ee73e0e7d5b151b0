# Files that were read without an error, and wrongly. `origin` is such as " of rain.csv", or NULL.

SEPARATORS <- c(semicolons = ";", tabs = "\t", commas = ",", bars = "|")
# What the readers call a column that has no name.
UNNAMED <- "^(X(\\.\\d+)?|\\.\\.\\.\\d+|V\\d+|)$"
# Of the values of a column, for a claim about all of it.
MOST_VALUES <- 0.9

# True if it has made a finding, after which the columns mean nothing.
check_layout <- function(table, has_header, origin) {
  first <- lapply(table, function(column) valid_utf8(as.character(utils::head(column, 100L))))
  fields <- if (length(table) == 1L && rows_in(table) > 1L) joined_fields(first[[1L]])
  # `read.csv` has made dots of the separators in a name.
  marks <- nchar(gsub("[[:alnum:]_ ]", "", valid_utf8(names(table)[[1L]])))
  if (!is.null(fields) && (if (has_header) marks >= fields$count - 1L else fields$count > 2L)) {
    add_finding(
      "misread", c("separator", origin),
      "All ", count_of(rows_in(table), "row"), origin, " were read into one column, though each holds ", fields$count,
      " fields with ", fields$separator, " between them"
    )
    return(TRUE)
  }
  if (!has_header) return(check_header_as_data(first, rows_in(table), origin))
  if (!(isTRUE(fields$count > 2L) || has_names_below(first))) return(FALSE)
  add_finding(
    "misread", c("title", origin),
    "The first line", origin, ", ", as_values(names(table)[[1L]]),
    ", looks like a title and was taken for the header, so ",
    "the names of the ", fields$count %||% length(table), " columns are among the ", count_of(rows_in(table), "row")
  )
  TRUE
}

# `read.table` expects no header, and one row of names makes text of every column.
check_header_as_data <- function(columns, rows, origin) {
  names <- vapply(columns, `[`, "", 1L)
  has_numbers <- function(values) {
    values <- values[-1L][!means_missing(values[-1L])]
    length(values) > 1L && !anyNA(as.numeric(values))
  }
  is_names <- all(is.na(as.numeric(names)) & !means_missing(names)) && anyDuplicated(names) == 0L
  if (!is_names || !all(grepl("^V\\d+$", names(columns))) || !any(vapply(columns, has_numbers, NA))) return(FALSE)
  # To ask for no header is to want the lines as they are.
  if (any(c("header", "col_names") %in% unlist(lapply(rest_of_cell()[1L], argument_names)))) return(FALSE)
  add_finding(
    "misread", c("header", origin),
    "The first line", origin, ", with ", in_words(as_values(names)), ", looks like a header and was taken for data, ",
    "so the numbers in the other ", count_of(rows - 1L, "row"), " were read as text"
  )
  TRUE
}

argument_names <- function(code) {
  if (is.call(code)) c(names(code), unlist(lapply(Filter(is.call, as.list(code)), argument_names)))
}

joined_fields <- function(lines) {
  lines <- gsub("\"[^\"]*\"", "", lines[!is.na(lines)])
  for (separator in names(SEPARATORS)) {
    counts <- nchar(lines) - nchar(gsub(SEPARATORS[[separator]], "", lines, fixed = TRUE))
    usual <- stats::median(counts)
    if (isTRUE(usual > 0 && mean(counts == usual) >= MOST_VALUES)) {
      return(list(separator = separator, count = usual + 1L))
    }
  }
}

# Whether only the first column has a name, and one of the first rows is all words.
has_names_below <- function(columns) {
  unnamed <- grepl(UNNAMED, names(columns))
  if (length(columns) < 2L || unnamed[[1L]] || !all(unnamed[-1L])) return(FALSE)
  is_filled <- Reduce(`&`, lapply(columns, function(values) !is.na(values) & nzchar(values)))
  row <- vapply(columns, `[`, "", match(TRUE, is_filled))
  !anyNA(row) && is.na(as.numeric(row[[1L]])) && anyDuplicated(row) == 0L
}

check_decimal_commas <- function(columns, rows, origin) {
  is_text <- vapply(columns, function(column) is.character(column) || is.factor(column), NA)
  examples <- unlist(lapply(columns[is_text], function(column) decimal_comma_in(utils::head(column, SAMPLED_ROWS))))
  if (length(examples) == 0L) return()
  add_finding(
    "misread", c("decimal commas", names(examples)),
    in_words(as_names(names(examples))), origin, if (length(examples) == 1L) " was" else " were",
    " read as text in all ",
    count_of(rows, "row"), ", because the numbers have decimal commas, as in ", as_values(examples[[1L]])
  )
}

# An example, if the values are numbers and their commas cannot be between thousands.
decimal_comma_in <- function(values) {
  values <- trimws(valid_utf8(as.character(values)))
  values <- values[!means_missing(values)]
  if (length(values) == 0L || mean(grepl("^[-+]?[0-9]+(,[0-9]+)?$", values)) < MOST_VALUES) return(NULL)
  decimals <- values[grepl(",", values, fixed = TRUE) & !grepl("^[-+]?[1-9][0-9]{0,2},[0-9]{3}$", values)]
  if (length(decimals) > 0L) decimals[[1L]]
}

check_numbers_against_text <- function(columns, text, origin) {
  names <- intersect(names(Filter(is.numeric, columns)), names(text))
  inflated <- list()
  for (name in names) {
    if (!any(grepl("^\\s*0[0-9]|,", text[[name]], perl = TRUE, useBytes = TRUE))) next
    written <- trimws(valid_utf8(text[[name]]))
    check_leading_zeros(name, written[!means_missing(written)], length(columns[[name]]) > nrow(text), origin)
    example <- decimal_comma_in(written)
    whole <- as.numeric(sub(",", "", example, fixed = TRUE))
    is_whole <- all(utils::head(columns[[name]], SAMPLED_ROWS) %% 1 == 0, na.rm = TRUE)
    if (is_whole && isTRUE(whole != 0) && whole %in% columns[[name]]) inflated[[name]] <- list(example, whole)
  }
  if (length(inflated) == 0L) return()
  add_finding(
    "misread", c("decimal commas", names(inflated)),
    "The decimal commas in ", in_words(as_names(names(inflated))), origin, " were dropped throughout its ",
    count_of(length(columns[[1L]]), "row"), ", so ", as_values(inflated[[1L]][[1L]]), " became ",
    as_values(inflated[[1L]][[2L]])
  )
}

# Months, days and times of day are padded too, and lose nothing as numbers.
check_leading_zeros <- function(name, written, is_sample, origin) {
  padded <- written[grepl("^0[0-9]{2,}$", written)]
  is_clock <- grepl("time|hour|hhmm|day|doy", tolower(name))
  if (length(padded) == 0L || is_clock || !all(grepl("^[0-9]+$", written))) return()
  add_finding(
    "misread", c("zeros", name),
    as_names(name), origin, " was read as numbers, so ", with_commas(length(padded)), " of ",
    if (is_sample) "its first ",
    count_of(length(written), "value"), " lost their leading zeros, as ", padded[[1L]], " became ",
    as_values(as.numeric(padded[[1L]]))
  )
}
