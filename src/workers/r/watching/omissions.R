# Rows that are left out unasked: the incomplete cases of a fit, and those without a group.

watch_omissions <- function() {
  watch_calls("stats", "na.omit.data.frame", watch_na_omit, "na.omit", by_anyone = TRUE)
  watch_calls("stats", "na.exclude.data.frame", watch_na_omit, "na.exclude", by_anyone = TRUE)
  watch_calls("stats", "aggregate", watch_aggregate)
  watch_calls("base", "tapply", function(frame, value) {
    watch_groups(frame, "INDEX", length(value))
    check_summarised(frame$X, column_named_in(code_given(frame, "X")), "`tapply` over")
  })
  watch_calls("base", "by.data.frame", function(frame, value) watch_groups(frame, "INDICES", length(value)), "by")
  watch_calls("base", "by.default", function(frame, value) watch_groups(frame, "INDICES", length(value)), "by")
  watch_calls("base", "split.data.frame", function(frame, value) check_group_keys(keys_in(frame, "f")), "split")
  watch_calls("base", "split", function(frame, value) if (is.atomic(frame$x)) check_group_keys(keys_in(frame, "f")))
  watch_calls("stats", "cor.test.default", function(frame, value) check_pairs(frame$OK, value), "cor.test")
  watch_calls("stats", "t.test.default", function(frame, value) if (frame$paired) check_pairs(frame$xok, value), "t.test")
  watch_calls("stats", "chisq.test", function(frame, value) check_pairs(frame$OK, value))
  watch_calls("stats", "xtabs", function(frame, value) if (!frame$addNA) check_group_keys(frame$by))
  watch_calls("base", "table", function(frame, value) {
    # To count one column's values is to look at it. A cross table is a result.
    if (length(frame$args) < 2L || !frame$miss.use || !frame$miss.exc) return()
    given <- as.list(watched_call())[-1L]
    names <- if (length(given) == length(frame$args)) vapply(given, column_named_in, "") else names(frame$args)
    check_group_keys(structure(as.list(frame$args), names = names))
  })
}

watch_groups <- function(frame, argument, groups) {
  keys <- keys_in(frame, argument)
  add_step("group", length(keys[[1L]]), groups, paste("by", toString(unique(names(keys)))))
  check_group_keys(keys)
}

# An argument that is one key or a list of them, as a list with names.
keys_in <- function(frame, argument) {
  keys <- frame[[argument]]
  if (!is.list(keys)) keys <- list(keys)
  given <- code_given(frame, argument)
  given <- if (is.call(given) && called_name(given) == "list") as.list(given)[-1L] else list(given)
  is_named <- length(keys) > 1L && !is.null(names(keys))
  if (!is_named && !is.data.frame(keys)) names(keys) <- rep_len(vapply(given, column_named_in, ""), length(keys))
  keys
}

code_given <- function(frame, argument) {
  match.call(ask_frame(frame, sys.function), watched_call(), envir = ask_frame(frame, parent.frame))[[argument]]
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
  is_summary <- watched$call$name == "aggregate"
  if (should_inspect()) Map(check_summarised, table, names(table), if (is_summary) "`aggregate` over" else "The fit of")
  if (is_summary) return(watch_aggregated_formula(table, rows_in(value), is_asked))
  if (watched$call$name == "xtabs") return()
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

check_pairs <- function(is_complete, test) {
  if (all(is_complete)) return()
  add_finding(
    "rows-dropped", test$data.name,
    as_names(watched$call$name), " of ", as_names(test$data.name), " left out ",
    share_of(sum(!is_complete), length(is_complete), "pair"), " for missing values"
  )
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
