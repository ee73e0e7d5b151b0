# Rows that are left out unasked: the incomplete cases of a fit, and those without a group.

watch_omissions <- function() {
  watch_calls("stats", "na.omit.data.frame", watch_na_omit, "na.omit", by_anyone = TRUE)
  watch_calls("stats", "na.exclude.data.frame", watch_na_omit, "na.exclude", by_anyone = TRUE)
  watch_calls("stats", "aggregate", watch_aggregate)
  watch_calls("base", "tapply", function(frame, value) {
    keys <- frame$INDEX
    given <- match.call(tapply, watched_call(), envir = ask_frame(frame, parent.frame))$INDEX
    given <- if (is.call(given) && called_name(given) == "list") as.list(given)[-1L] else list(given)
    if (is.null(names(keys))) names(keys) <- rep_len(vapply(given, column_named_in, ""), length(keys))
    add_step("group", length(keys[[1L]]), length(value), paste("by", toString(unique(names(keys)))))
    check_group_keys(keys)
  })
  watch_calls("base", "table", function(frame, value) {
    # To count one column's values is to look at it. A cross table is a result.
    if (length(frame$args) < 2L || !frame$miss.use || !frame$miss.exc) return()
    given <- as.list(watched_call())[-1L]
    names <- if (length(given) == length(frame$args)) vapply(given, column_named_in, "") else names(frame$args)
    check_group_keys(structure(as.list(frame$args), names = names))
  })
}

# Every function that takes a formula gets its rows from `model.frame`, which calls this.
watch_na_omit <- function(frame, value) {
  table <- frame$object
  if (is.null(attr(table, "terms"))) {
    if (is_users(ask_frame(frame, parent.frame))) add_step("drop-missing", rows_in(table), rows_in(value))
    return()
  }
  user <- formula_user()
  package <- environmentName(topenv(user))
  if (package %in% c("base", "graphics", "lattice", "R_GlobalEnv") || !is_users(ask_frame(user, parent.frame))) return()
  call <- ask_frame(user, sys.call)
  watched$call[c("name", "frame")] <- list(sub("[.]formula$", "", called_name(call)), user)
  is_asked <- "na.action" %in% names(call)
  if (watched$call$name == "aggregate") return(watch_aggregated_formula(table, rows_in(value), is_asked))
  # `nls` asks for its variables with a formula of its own.
  written <- Find(function(argument) is.call(argument) && called_name(argument) == "~", as.list(call))
  formula <- code_text(written %||% stats::formula(attr(table, "terms")))
  add_step("fit", rows_in(table), rows_in(value), formula)
  if (!is_asked) report_incomplete(paste("The fit of", as_names(formula)), table)
}

# The frame of the function that asked for the model frame.
formula_user <- function() {
  names <- vapply(sys.calls(), called_name, "")
  maker <- Position(function(name) name == "model.frame.default", names, right = TRUE, nomatch = 1L)
  sys.frame(max(0L, which(!names[seq_len(maker)] %in% c("model.frame.default", "model.frame", "eval", "eval.parent"))))
}

# The mean of what was measured is what anyone expects. It is news when a gap costs another column its row.
watch_aggregated_formula <- function(table, kept, is_asked) {
  if (kept < rows_in(table)) add_step("drop-missing", rows_in(table), kept)
  watched$aggregated_rows <- kept
  if (!is_asked) report_incomplete("`aggregate`", if (is.matrix(table[[1L]])) table else table[-1L])
}

watch_aggregate <- function(frame, value) {
  if (!is.data.frame(value)) return()
  # It has no name in a call such as `aggregate(table, keys, mean)`.
  keys <- if (!inherits(frame$x, "formula")) eval(as.call(list(function(by, ...) by, quote(...))), frame)
  if (!is.list(keys)) return(add_step("group", watched$aggregated_rows, rows_in(value), code_text(keys %||% frame$x)))
  names(keys) <- names(value)[seq_along(keys)]
  add_step("group", NROW(frame$x), rows_in(value), paste("by", toString(names(keys))))
  check_group_keys(keys)
}

check_group_keys <- function(keys) {
  report_incomplete(as_names(watched$call$name), keys)
}

report_incomplete <- function(title, columns) {
  columns <- Filter(anyNA, as.list(columns))
  if (length(columns) == 0L) return()
  is_complete <- do.call(stats::complete.cases, unname(columns))
  names <- unlist(Map(names_with_gaps, columns, names(columns)))
  add_finding(
    "rows-dropped", c(title, names),
    title, " left out ", share_of(sum(!is_complete), length(is_complete), "row"), " for missing values in ",
    in_words(as_names(unique(names)))
  )
}

names_with_gaps <- function(column, name) {
  if (is.null(colnames(column))) name else colnames(column)[colSums(is.na(column)) > 0L]
}
