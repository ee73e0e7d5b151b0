# Counts the rows through the calls that filter, group, stack, reshape or write a table.

DPLYR_STEPS <- list(
  filter = c("filter", "filter_out", paste0("slice", c("", "_head", "_tail", "_min", "_max", "_sample"))),
  `drop-duplicates` = "distinct",
  group = c("summarise", "summarize", "reframe", "count", "tally")
)

watch_steps <- function() {
  watch_calls("base", "[.data.frame", function(frame, value) count_indexing(frame$xx, frame$i, value), "[")
  watch_calls("tibble", "[.tbl_df", function(frame, value) count_indexing(frame$x, NULL, value), "[")
  watch_calls("base", "subset.data.frame", step_counter("filter"), "subset")
  watch_calls("base", "unique.data.frame", step_counter("drop-duplicates"), "unique")
  for (operation in names(DPLYR_STEPS)) watch_calls("dplyr", DPLYR_STEPS[[operation]], step_counter(operation))
  watch_calls("base", "rbind", count_stacking)
  watch_calls("dplyr", "bind_rows", count_stacking)
  watch_calls("stats", "reshape", function(frame, value) add_step("reshape", rows_in(frame$data), rows_in(value)))

  watch_calls("utils", "write.table", count_writing)
  watch_calls("readr", paste0("write_", c("csv", "csv2", "tsv", "delim", "excel_csv")), count_writing)
  watch_calls("data.table", "fwrite", count_writing)
  watch_calls("base", "saveRDS", function(frame, value) {
    if (is.data.frame(frame$object)) count_writing(list(x = frame$object, file = frame$file))
  })
}

# For a function whose first argument is the table.
step_counter <- function(operation) {
  force(operation)
  function(frame, value) {
    table <- frame[[names(formals(ask_frame(frame, sys.function)))[[1L]]]]
    arguments <- as.list(watched_call())[-(1:2)]
    labels <- paste0(names(arguments), ifelse(nzchar(names(arguments)), " = ", ""))
    detail <- if (length(arguments) > 0L) paste0(labels, vapply(arguments, code_text, ""), collapse = ", ")
    if (operation == "filter" || (is.data.frame(table) && is_selection(table))) note_selection(value)
    add_step(operation, rows_in(table), rows_in(value), if (!is.null(detail)) shorten(detail, 80L))
  }
}

# To sort a table, or to choose its columns, is no step.
count_indexing <- function(table, index, value) {
  if (!is.data.frame(value) || (rows_in(value) == rows_in(table) && !is.logical(index))) return()
  note_selection(value)
  condition <- watched_call()[[3L]]
  add_step("filter", rows_in(table), rows_in(value), if (is.language(condition)) code_text(condition))
}

count_stacking <- function(frame, value) {
  if (is.data.frame(value)) add_step("concat", NULL, rows_in(value))
}

count_writing <- function(frame, value) {
  path <- table_path(frame$file)
  if (!is.null(path)) add_step("write", NROW(frame$x), NROW(frame$x), path = path)
}

REMEMBERED_COLUMNS <- 5000L

# To join with chosen rows is a way to choose more. Their columns are known by address, which keeps no table alive.
note_selection <- function(table) {
  if (!is.data.frame(table)) return()
  marks <- vapply(table, column_mark, "", USE.NAMES = FALSE)
  watched$selected <- utils::head(c(marks, watched$selected), REMEMBERED_COLUMNS)
}

is_selection <- function(columns) {
  any(vapply(columns, column_mark, "") %in% watched$selected)
}

column_mark <- function(column) {
  paste(format(address_of(column)), length(column))
}
