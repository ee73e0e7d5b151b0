# Windows and summaries for the data viewer. The contract is in docs/variables.md.

include("values/description", "tables/rows", "tables/summary")

# Scrolling asks for the same order again and again. Only positions are kept, never the data.
orders <- list()

tables_window <- function(params) {
  table <- open_table(params$path, c(params$sort, params$filters))
  order <- rows_for(table, params$path, params$filters, params$sort)
  matching <- if (is.null(order)) table$height else length(order)
  rows <- span_of(params$rows, matching)
  if (!is.null(order)) rows <- order[rows]
  columns <- lapply(span_of(params$columns, table$width), function(column) {
    values <- table$column(column, rows)
    cells <- json_array(shorten(cell_texts(values), limits$tableCellCharacters))
    list(name = column_name(table, column), type = type_of(values), kind = kind_of(values), cells = cells)
  })
  labels <- shorten(table$labels(rows), limits$tableCellCharacters)
  list(
    totalRows = table$height,
    matchingRows = matching,
    totalColumns = table$width,
    labels = json_array(replace(labels, is.na(labels), "NA")),
    columns = columns
  )
}

tables_summary <- function(params) {
  table <- open_table(params$path, c(list(params), params$filters))
  summarise_column(table$column(params$column + 1, rows_for(table, params$path, params$filters, list())))
}

tables_release <- function(params) {
  orders <<- list()
  NULL
}

open_table <- function(path, column_users) {
  value <- value_at(path)
  if (!is_tabular(value)) {
    stop(
      path[[1]], " holds a ", type_of(value), ", which is not a table. ",
      "The data viewer shows data frames, matrices and vectors."
    )
  }
  table <- as_table(value)
  for (user in column_users) {
    if (user$column >= table$width) {
      stop(path[[1]], " has no column ", user$column + 1, ". Clear the sort and the filters.")
    }
  }
  table
}

# NULL stands for all rows as they are.
rows_for <- function(table, path, filters, sort) {
  if (length(filters) == 0L && length(sort) == 0L) return(NULL)
  key <- to_json(list(session$cell_count, path, filters, sort))
  rows <- orders[[key]] %||% if (length(sort) == 0L) {
    matching_rows(table, filters)
  } else {
    ordered_rows(table, rows_for(table, path, filters, list()), sort)
  }
  orders <<- utils::tail(c(orders[names(orders) != key], structure(list(rows), names = key)), limits$cachedRowOrders)
  rows
}
