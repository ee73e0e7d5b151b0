# Has the supervisor watch the workspace while a statement runs code whose reads no hook shows.

include("flow/effects", "observers/doubts", "observers/recording")

WATCHED_VALUES <- 5000L

# Before a statement. What it calls is known from its code, unless it attaches a package and uses it at once.
begin_watch <- function(statement) {
  recording$watching <- FALSE
  recording$commands <- NULL
  # Quicker than `read_code`, and with no fewer names.
  names <- all.names(statement)
  names <- unique(c(names, paste0(names, "()"), sprintf("%s::", names[which(names %in% c("::", ":::")) + 1L])))
  reached <- if (!split_assignment(statement)$is_function) reachable_from(list(names = names))$names
  unknown <- setdiff(packages_behind(reached), SEEN_PACKAGES)
  recording$foreseen <- length(unknown) > 0L || any(reached %in% c(FOREIGN_CALLS, CLUSTER_CALLS))
  if (recording$foreseen) start_watch()
}

watch_command <- function(line) {
  if (!is_kernel_process() && !recording$watching) record("flags", "forked_command")
  recording$has_spawned <- TRUE
  recording$commands <- utils::head(c(recording$commands, line), WATCHED_VALUES)
  start_watch()
}

start_watch <- function() {
  if (recording$watching || !is_kernel_process() || Sys.info()[["sysname"]] != "Linux") return()
  recording$watching <- TRUE
  ask("watch.start", list(workspace = session$workspace, spawned = isTRUE(recording$has_spawned)))
}

# Gives the statement's `watched`, or NULL.
end_watch <- function(statement, effects) {
  if (!recording$watching) return(NULL)
  # Unseen code may have run before the watch began.
  is_late <- (is_recorded("flags", "compiled") && !recording$foreseen) || is_recorded("flags", "forked_command")
  settles <- length(recorded("unseen")) > 0L && length(recorded("unwatchable")) == 0L && !is_late
  ask("watch.stop", if (settles) describe_statement(statement, effects) else json_object())$result
}

describe_statement <- function(statement, effects) {
  values <- lapply(intersect(effects$uses, variable_names()), peek)
  code <- lapply(c(list(statement), Filter(is.function, values)), function(code) paste(deparse(code), collapse = "\n"))
  nodes <- unlist(lapply(values, nodes_of), recursive = FALSE)
  texts <- as.character(unlist(lapply(lapply(Filter(is.character, nodes), unclass), utils::head, WATCHED_VALUES)))
  variables <- unclass(Sys.getenv())
  list(
    cwd = getwd(),
    code = code,
    commands = json_array(recording$commands),
    values = json_array(utils::head(texts[!is.na(texts) & nchar(texts, "bytes") < 1000L], WATCHED_VALUES)),
    scripts = json_array(grep("[.][Rr]$", recorded_keys("reads"), value = TRUE)),
    variables = json_object(as.list(replace(variables, !startsWith(variables, "/"), ""))),
    private = json_array(normalizePath(c(tempdir(), R.home(), .libPaths()))),
    imports = FALSE,
    spawned = isTRUE(recording$has_spawned),
    usesPool = any(effects$reached %in% CLUSTER_CALLS)
  )
}
