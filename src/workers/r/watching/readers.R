# Counts the rows that are read, and has each new table checked.

include("watching/misreads", "watching/sentinels")

# So much of a file is read again as text, to see what its numbers looked like.
SAMPLED_ROWS <- 1000L

watch_readers <- function() {
  watch_calls("utils", "read.table", watch_read_table)
  watch_calls("readr", paste0("read_", c("csv", "csv2", "tsv", "delim")), watch_readr)
  watch_calls("data.table", "fread", watch_fread)
  watch_calls("base", "readRDS", function(frame, value) if (is.data.frame(value)) inspect_read(value, frame$file))
}

watch_read_table <- function(frame, value) {
  typed <- frame$col.names[!is.na(frame$colClasses)]
  inspect_read(value, frame$file, has_header = frame$header, typed, function(file) {
    settings <- mget(c("header", "sep", "quote", "skip", "comment.char", "check.names", "fill"), frame)
    do.call(utils::read.table, c(file, settings, nrows = SAMPLED_ROWS, colClasses = "character"))
  })
}

watch_readr <- function(frame, value) {
  # To look at a lazy table would read all of it.
  if (isTRUE(frame$lazy)) return(add_step("read", NULL, rows_in(value), path = table_path(frame$file)))
  typed <- if (!is.null(frame$col_types)) names(value)
  inspect_read(value, frame$file, has_header = isTRUE(frame$col_names), typed, function(file) {
    utils::read.table(
      file, isTRUE(frame$col_names), attr(value, "spec")$delim, frame$quote, skip = frame$skip, nrows = SAMPLED_ROWS,
      colClasses = "character", comment.char = "", check.names = FALSE, fill = TRUE
    )
  })
  check_problems(readr::problems(value), names(attr(value, "spec")$cols), rows_in(value))
}

watch_fread <- function(frame, value) {
  typed <- if (!is.null(frame$colClasses)) names(value)
  inspect_read(value, frame$file %||% frame$input, has_header = !isFALSE(frame$header), typed, function(file) {
    data.table::fread(file, nrows = SAMPLED_ROWS, colClasses = "character", data.table = FALSE, showProgress = FALSE)
  })
}

# `typed` names the columns whose type the user gave. `read_text(file)` reads the first rows again, all as text.
inspect_read <- function(table, file, has_header = FALSE, typed = NULL, read_text = NULL) {
  path <- table_path(file)
  add_step("read", NULL, rows_in(table), path = path)
  if (!should_inspect() || rows_in(table) == 0L) return()
  origin <- if (!is.null(path)) paste(" of", basename(path))
  check_sentinels(table, origin)
  if (is.null(read_text) || check_layout(table, has_header, origin)) return()
  guessed <- .subset(table, !names(table) %in% typed)
  check_decimal_commas(guessed, rows_in(table), origin)
  if (is.null(path) || !any(vapply(guessed, is.numeric, NA))) return()
  if (!is.character(file)) file <- summary(file)$description
  # A named pipe has no size, and to open it again would wait for ever.
  text <- if (file.size(file) > 0) tryCatch(read_text(file), error = function(error) NULL)
  check_numbers_against_text(guessed, text, origin)
}

# readr warns that there are problems, and says neither where nor how many.
check_problems <- function(problems, names, rows) {
  problems <- problems[!grepl("columns?$", problems$expected), ]
  for (column in unique(problems$col)) {
    report_lost_values(names[[column]], problems$actual[problems$col == column], rows, "Reading")
  }
}
