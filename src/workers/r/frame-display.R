# A data frame as an HTML table, and as the text that the model reads.

include("values/columns")

WHOLE_ROWS <- 60L
END_ROWS <- 5L
SHOWN_COLUMNS <- 30L
SHOWN_CHARACTERS <- 100L

frame_display <- function(frame) {
  table <- as_table(frame)
  long <- table$height > WHOLE_ROWS
  rows <- if (long) c(seq_len(END_ROWS), table$height - END_ROWS + seq_len(END_ROWS)) else seq_len(table$height)
  size <- sprintf("%s rows x %s columns", with_commas(table$height), with_commas(table$width))
  abridged <- long || table$width > SHOWN_COLUMNS
  list(
    "text/plain" = printed_frame(frame, if (long) rows, size),
    "text/html" = paste0(html_table(table, rows, long), if (abridged) sprintf("<p>%s</p>", size))
  )
}

# A tibble or a data.table abridges itself, where a plain data frame would print 99,999 values.
printed_frame <- function(frame, rows, size) {
  printed <- function(value) printed_by(with_wide_tibbles(print_value(value)))
  if (!is.null(rows) && inherits(frame, "tbl_df")) {
    return(sprintf("%s\nIts last %d rows:\n%s", printed(frame), END_ROWS, printed(utils::tail(frame, END_ROWS))))
  }
  if (is.null(rows) || !identical(class(frame), "data.frame")) return(printed(frame))
  ends <- printed(frame[rows, , drop = FALSE])
  sprintf("%s\n[%s; the first and last %d rows are shown]", ends, size, END_ROWS)
}

html_table <- function(table, rows, long) {
  columns <- seq_len(min(table$width, SHOWN_COLUMNS))
  with_gap <- function(texts) if (long) append(texts, ELLIPSIS, END_ROWS) else texts
  cells <- lapply(columns, function(column) tagged("td", with_gap(shown_cells(table$column(column, rows)))))
  headings <- tagged("th", c("", table$names[columns], if (table$width > SHOWN_COLUMNS) ELLIPSIS))
  if (table$width > SHOWN_COLUMNS) cells <- c(cells, list(tagged("td", with_gap(rep(ELLIPSIS, length(rows))))))
  body <- do.call(paste0, c(list(tagged("th", with_gap(table$labels(rows)))), cells))
  sprintf(
    "<table class=\"dataframe\"><thead><tr>%s</tr></thead><tbody>%s</tbody></table>",
    paste(headings, collapse = ""),
    paste(sprintf("<tr>%s</tr>", body), collapse = "")
  )
}

# Numbers are rounded as `print` rounds them.
shown_cells <- function(values) {
  texts <- if (is.double(values) && !is.object(values)) format(values, trim = TRUE) else cell_texts(values)
  replace(texts, is.na(texts), "NA")
}

tagged <- function(tag, texts) {
  texts <- gsub("&", "&amp;", shorten(texts, SHOWN_CHARACTERS), fixed = TRUE)
  sprintf("<%s>%s</%s>", tag, gsub(">", "&gt;", gsub("<", "&lt;", texts, fixed = TRUE), fixed = TRUE), tag)
}
