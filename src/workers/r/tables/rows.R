# Filters and sorts the rows of a table.

COMPARISONS <- list("=" = `==`, "!=" = `!=`, "<" = `<`, "<=" = `<=`, ">" = `>`, ">=" = `>=`)
TIME_FORMATS <- c("%Y-%m-%d %H:%M:%OS", "%Y-%m-%d %H:%M", "%Y-%m-%d")

matching_rows <- function(table, filters) {
  which(Reduce(`&`, lapply(filters, function(filter) passes(table, filter))))
}

# Stable, with missing values last in either direction. A factor goes by its levels.
ordered_rows <- function(table, rows, sort) {
  keys <- lapply(sort, function(key) {
    values <- table$column(key$column + 1, rows)
    if (is.factor(values)) as.vector(unclass(values)) else comparable(values)
  })
  descending <- vapply(sort, `[[`, NA, "descending")
  order <- do.call(base::order, c(keys, list(decreasing = descending, method = "radix")))
  if (is.null(rows)) order else rows[order]
}

passes <- function(table, filter) {
  values <- table$column(filter$column + 1, NULL)
  switch(filter$operator,
    missing = is_missing(values),
    present = !is_missing(values),
    contains = {
      texts <- cell_texts(values)
      distinct <- unique(texts)
      grepl(tolower(filter$value), tolower(valid_utf8(distinct)), fixed = TRUE)[match(texts, distinct)]
    },
    {
      wanted <- operand(filter$value, values, column_name(table, filter$column + 1))
      COMPARISONS[[filter$operator]](comparable(values), wanted)
    }
  )
}

kind_of <- function(values) {
  if (is.factor(values) || is.character(values)) return("text")
  if (inherits(values, c("Date", "POSIXct"))) return("datetime")
  switch(typeof(values),
    logical = "boolean",
    integer = ,
    double = "number",
    "other"
  )
}

column_name <- function(table, column) {
  sprintf("%s", shorten(table$names[[column]], limits$tableCellCharacters))
}

# A plain vector of numbers, logicals or text.
comparable <- function(values) {
  if (inherits(values, "integer64")) return(as.numeric(cell_texts(values)))
  if (kind_of(values) %in% c("text", "other")) valid_utf8(cell_texts(values)) else as.vector(unclass(values))
}

# What the user typed into a filter, as a value that compares with the column. It is never evaluated.
operand <- function(text, values, name) {
  kind <- kind_of(values)
  parsed <- switch(kind,
    number = as.numeric(text),
    boolean = c(true = TRUE, false = FALSE, "1" = TRUE, "0" = FALSE)[tolower(trimws(text))],
    datetime = parse_time(sub("T", " ", trimws(text), fixed = TRUE), values),
    text
  )
  if (!is.na(parsed)) return(unname(parsed))
  wanted <- c(number = "a number", boolean = "true or false", datetime = "a date such as 2024-01-31")[[kind]]
  stop("The filter on ", name, " needs ", wanted, ", not \"", text, "\".")
}

# A time is meant in the column's zone.
parse_time <- function(text, values) {
  if (inherits(values, "Date")) return(as.numeric(as.Date(text, "%Y-%m-%d")))
  zone <- c(attr(values, "tzone"), "")[[1]]
  as.numeric(as.POSIXct(as.POSIXlt(text, zone, tryFormats = TIME_FORMATS, optional = TRUE)))
}
