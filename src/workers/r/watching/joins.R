# Joins that multiply rows, and joins that lose them.

# With no more than this share of its keys repeated, a table was meant to have each once.
FEW_REPEATS <- 0.1
# An inner join that loses more of its keys than this was meant to choose some.
CHOSEN_SHARE <- 0.5

watch_joins <- function() {
  watch_calls("base", "merge", watch_merge)
  watch_calls("dplyr", paste0(c("inner", "left", "right", "full"), "_join"), watch_dplyr_join)
  watch_calls("dplyr", c("semi_join", "anti_join", "cross_join"), function(frame, value) {
    operation <- if (watched$call$name == "cross_join") "join" else "filter"
    add_step(operation, rows_in(frame$x), rows_in(value), chartr("_", " ", watched$call$name))
  })
}

watch_merge <- function(frame, value) {
  x <- frame$x
  y <- frame$y
  if (!is.data.frame(value)) return()
  # data.table looks at the tables' own keys first.
  common <- if (inherits(x, "data.table")) attr(x, "sorted")
  settings <- function(by = common %||% intersect(names(x), colnames(y)), by.x = by, by.y = by, all = FALSE,
                       all.x = all, all.y = all, ...) {
    type <- c("inner", "left", "right", "full")[[1L + all.x + 2L * all.y]]
    list(type = type, left = merge_keys(as.data.frame(x), by.x), right = merge_keys(as.data.frame(y), by.y))
  }
  join <- eval(as.call(list(settings, quote(...))), frame)
  inspect_join(c(join, intended = FALSE), NROW(x), value)
}

merge_keys <- function(table, by) {
  if (identical(by, "row.names") || identical(as.numeric(by), 0)) return(list(`row names` = rownames(table)))
  .subset(table, by)
}

watch_dplyr_join <- function(frame, value) {
  type <- sub("_join", "", watched$call$name, fixed = TRUE)
  if (!is.data.frame(value) || !is.data.frame(frame$y)) return(add_step("join", rows_in(frame$x), rows_in(value)))
  by <- frame$by %||% intersect(names(frame$x), names(frame$y))
  if (is.character(by)) by <- list(x = ifelse(nzchar(names(by) %||% character(length(by))), names(by), by), y = by)
  if (any(by[["condition"]] != "==")) return(add_step("join", rows_in(frame$x), rows_in(value), paste(type, "join")))
  given <- eval(quote(list(...)), frame)
  intended <- !is.null(given[["relationship"]]) || !is.null(given[["multiple"]])
  join <- list(type = type, left = .subset(frame$x, by$x), right = .subset(frame$y, by$y), intended = intended)
  inspect_join(join, rows_in(frame$x), value)
}

# `left` and `right` are lists of the key columns. `intended` says that rows were meant to multiply.
inspect_join <- function(join, before, value) {
  if (length(join$left) == 0L) return(add_step("join", before, rows_in(value), "cross join"))
  add_step("join", before, rows_in(value), paste(join$type, "join on", toString(names(join$left))))
  if (!should_inspect() || is_whole_lookup(join, value)) return()
  codes <- key_codes(join$left, join$right)
  sides <- lapply(c(left = "left", right = "right"), function(side) {
    list(name = side, keys = join[[side]], codes = codes[[side]], counts = tabulate(codes[[side]], codes$count))
  })
  if (join$type == "right") sides <- rev(sides)
  title <- paste("The", join$type, "join on", in_words(as_names(names(join$left))))
  if (!join$intended) check_multiplied(title, sides[[1L]], sides[[2L]], rows_in(value))
  # A lookup table may have entries to spare, on whichever side it stands.
  is_lookup_first <- max(sides[[1L]]$counts, 0L) == 1L && max(sides[[2L]]$counts, 0L) > 1L
  if (join$type == "inner" && is_lookup_first) sides <- rev(sides)
  check_unmatched(title, join$type, sides[[1L]], sides[[2L]])
}

# The usual join is seen to be sound without a pass over the keys of its large table.
is_whole_lookup <- function(join, value) {
  if (!join$type %in% c("inner", "left") || rows_in(value) != length(join$left[[1L]])) return(FALSE)
  last <- names(value)[[length(value)]]
  is_filled <- join$type == "inner" || (!last %in% names(join$left) && !anyNA(value[[last]]))
  is_filled && anyDuplicated(key_codes(join$right, lapply(join$right, `[`, 0L))$left) == 0L
}

# Numbers the keys of both tables from 1 to `count`.
key_codes <- function(left, right) {
  codes <- 0
  for (column in seq_along(left)) {
    values <- c(plain_keys(left[[column]]), plain_keys(right[[column]]))
    codes <- codes * as.numeric(length(values)) + match(values, values)
    codes <- match(codes, unique(codes))
  }
  is_left <- seq_along(codes) <= length(left[[1L]])
  list(left = codes[is_left], right = codes[!is_left], count = max(codes, 1L))
}

plain_keys <- function(column) {
  if (is.object(column)) as.character(column) else column
}

check_multiplied <- function(title, main, other, after) {
  on_both <- which(main$counts > 1L & other$counts > 1L)
  repeated <- which(main$counts > 0L & other$counts > 1L)
  is_lookup <- sum(other$counts > 1L) <= FEW_REPEATS * sum(other$counts > 0L)
  cause <- if (is_lookup) repeated else on_both
  # One key for all rows is the old way to ask for every pair.
  if (length(main$counts) == 1L || length(cause) == 0L || wants_pairs()) return()
  add_finding(
    "join-multiplied", names(main$keys),
    title, " made ", count_of(after, "row"), " from ", with_commas(length(main$codes)), ", because ",
    count_of(length(cause), "key"), " (", key_examples(other, match(cause, other$codes)), ") ",
    if (length(cause) == 1L) "repeats" else "repeat",
    if (is_lookup) paste(" in the", other$name, "table") else " on both sides"
  )
}

check_unmatched <- function(title, type, main, other) {
  lost <- unmatched_rows(main, other)
  if (length(lost) == 0L) return()
  spare <- unmatched_rows(other, main)
  difference <- key_difference(main$keys, lost, other$keys)
  if (is.null(difference) && (type == "full" || is_meant_to_miss(type, main, lost, other, spare))) return()
  outcome <- if (type == "inner") "dropped" else "found no match for"
  add_finding(
    "join-unmatched", names(main$keys),
    title, " ", outcome, " ", share_of(length(lost), length(main$codes), "row"), " of the ", main$name, " table",
    if (type == "inner") " for want of a match", " (", key_examples(main, lost[!duplicated(main$codes[lost])]), ")",
    if (!is.null(difference)) paste("; some keys differ from the other table's only by", difference)
  )
}

# A row without a key was never going to match.
unmatched_rows <- function(side, other) {
  has_key <- Reduce(`&`, lapply(side$keys, function(column) !is.na(column)))
  which(other$counts[side$codes] == 0L & has_key)
}

is_meant_to_miss <- function(type, main, lost, other, spare) {
  if (length(lost) == length(main$codes)) return(FALSE)
  if (type != "inner" && expects_gaps()) return(TRUE)
  is_subset <- length(spare) == 0L
  # To join a selection is a way to choose rows, or to mark a few. It is no reason for a few gaps in a left join.
  may_choose <- type == "inner" || length(lost) > CHOSEN_SHARE * length(main$codes)
  if (may_choose && is_selection(other$keys) && (is_subset || is_selection(main$keys))) return(TRUE)
  # A table with one entry for many rows, such as a price index, was meant to cover them all.
  if (max(main$counts) > 1L && max(other$counts) == 1L && !is_subset) return(FALSE)
  for (column in which(mapply(is_time, main$keys, names(main$keys)))) {
    # Two series that cover different spans, a lag, or counts that are set against a calendar.
    span <- range(other$keys[[column]], na.rm = TRUE)
    times <- main$keys[[column]][lost]
    if (all(times < span[[1L]] | times > span[[2L]]) || (is_subset && length(main$keys) == 1L)) return(TRUE)
  }
  type == "inner" && is_subset && length(unique(main$codes[lost])) > CHOSEN_SHARE * sum(main$counts > 0L)
}

# Whether the cell goes on to look for the gaps that a join has left, or to fill them.
expects_gaps <- function() {
  any(c("is.na", "coalesce", "replace_na", "nafill") %in% all.names(rest_of_cell()))
}

# Whether it goes on to compare a column with its twin, as one does to take each pair of rows once.
wants_pairs <- function() {
  any(grepl("[.]x (<|>|<=|>=|!=) \\S+[.]y\\b", unlist(lapply(rest_of_cell(), deparse, width.cutoff = 500L))))
}

is_time <- function(column, name) {
  inherits(column, c("Date", "POSIXt")) || (is.numeric(column) && grepl("year|date|time|month|week|day", tolower(name)))
}

KEY_DIFFERENCES <- list(
  spaces = function(keys) gsub("[\\h\\v]+", "", keys, perl = TRUE),
  case = tolower,
  zeros = function(keys) sub("^0+(?=.)|[.]0+$", "", keys, perl = TRUE)
)

# What stands between the keys of those rows and a match, or NULL.
key_difference <- function(keys, rows, others) {
  keys <- lapply(keys, function(column) valid_utf8(as.character(column[rows[seq_len(min(length(rows), 1000L))]])))
  others <- lapply(others, `[`, !duplicated(key_codes(others, lapply(others, `[`, 0L))$left))
  others <- lapply(others, function(column) valid_utf8(as.character(column)))
  for (names in c(as.list(names(KEY_DIFFERENCES)), list(c("spaces", "case")))) {
    tidy <- function(column) Reduce(function(text, change) change(text), KEY_DIFFERENCES[names], column)
    codes <- key_codes(lapply(keys, tidy), lapply(others, tidy))
    if (any(codes$left %in% codes$right)) return(in_words(names))
  }
}

key_examples <- function(side, rows) {
  parts <- lapply(unname(side$keys), function(column) as_values(column[utils::head(rows, NAMED_ITEMS)]))
  keys <- do.call(paste, c(parts, sep = ", "))
  in_words(if (length(parts) > 1L) sprintf("[%s]", keys) else keys, length(rows))
}
