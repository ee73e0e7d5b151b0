# What the running cell and statement have reached outside the variables. R has no audit events, so its own functions
# are made to report what they are given.

include("observers/backups", "observers/paths")

TOO_MANY_FILES <- "It used more files than can be recorded for one cell."
TEMPORARY <- "@temporary"

# - `on`: false between statements, and while a hook is at work.
# - `cell` and `statement`: by kind, a set of what was recorded. Each set is an environment.
recording <- list2env(list(on = FALSE))

start_recording <- function(cell_id) {
  recording$cell <- new.env()
  recording$statement <- new.env()
  recording$backups <- new_backups(cell_id)
  recording$cell$targets <- recording$backups$targets
  recording$started <- as.numeric(Sys.time())
  recording$count <- 0L
  delayedAssign("label", path_labeller(), assign.env = recording)
}

# Has these functions of a package call `handle` with the values of these arguments first. One that is missing is NULL.
# `from` chooses among the callers, by the name of their package.
observe <- function(names, arguments, handle, package = "base", from = NULL) {
  report <- function(frame) {
    if (!recording$on || (!is.null(from) && !from(calling_package(frame)))) return()
    # An argument is the cell's own code, so it is evaluated where its errors and its reads are the cell's.
    values <- lapply(arguments, function(name) if (name == "...") evalq(c(...), frame) else frame[[name]])
    values[vapply(values, is.symbol, NA)] <- list(NULL)
    unrecorded(do.call(handle, values, quote = TRUE))
  }
  when_loaded(package, function() {
    for (name in names) if (is.function(asNamespace(package)[[name]])) run_before(name, report, package)
  })
}

# Runs a hook's own code, if a statement is running. Its faults must not fail the cell's call.
unrecorded <- function(code) {
  if (!recording$on) return()
  on.exit(recording$on <- TRUE)
  recording$on <- FALSE
  tryCatch(
    suppressWarnings(code),
    error = function(error) record("unwatchable", "One of its uses of a file was not recorded.")
  )
}

# Adds to one of the statement's sets, or the cell's. The first value for a key stays.
record <- function(kind, keys, value = TRUE, scope = "statement") {
  sets <- recording[[scope]]
  if (is.null(sets[[kind]])) sets[[kind]] <- new.env()
  set <- sets[[kind]]
  for (key in keys) {
    if (!is.null(set[[key]])) next
    set[[key]] <- value
    if (!is_kernel_process()) append_bytes(fork_log(Sys.getpid()), serialize(list(kind, key, value, scope), NULL))
  }
}

recorded <- function(kind, scope = "statement") {
  set <- recording[[scope]][[kind]]
  if (is.null(set)) list() else as.list(set, all.names = TRUE, sorted = TRUE)
}

recorded_keys <- function(kind, scope = "statement") {
  as.character(names(recorded(kind, scope)))
}

is_recorded <- function(kind, key, scope = "statement") {
  !is.null(recording[[scope]][[kind]][[key]])
}

# False once the cell has as many files as can be listed.
has_room <- function() {
  recording$count <- recording$count + 1L
  if (recording$count <= 2L * limits$filesPerCell) return(TRUE)
  record("unwatchable", TOO_MANY_FILES)
  record("flags", "incomplete", scope = "cell")
  FALSE
}

# A fork, as `mclapply` makes, has the hooks too. It leaves what they record in a file.
fork_log <- function(pid) {
  file.path(session$scratch, paste0("fork-", pid))
}

collect_from_forks <- function() {
  for (log in list.files(session$scratch, "^fork-", full.names = TRUE)) {
    connection <- rawConnection(readBin(log, "raw", file.size(log)))
    unlink(log, expand = FALSE)
    while (!is.null(item <- tryCatch(unserialize(connection), error = function(error) NULL))) do.call(record, item)
    close(connection)
  }
}

# Calls `handle` with the absolute path and the label of each file that provenance is about. A file in R's temporary
# folder lasts no longer than the variables do, so `temporary` gets a name that stands for it as state.
for_each_file <- function(paths, handle, temporary = function(name) NULL) {
  if (!is.character(paths)) return()
  paths <- paths[!is.na(paths) & nzchar(paths) & nchar(paths, "bytes") < 4096L]
  paths <- paths[!startsWith(paths, R.home()) & !grepl("\n", paths, fixed = TRUE, useBytes = TRUE)]
  for (path in absolute_path(sub("^file://", "", paths))) {
    label <- recording$label(path)
    if (!is.null(label) && nzchar(label)) {
      handle(path, label)
    } else if (startsWith(paste0(path, "/"), session$temporary)) {
      temporary(paste0(TEMPORARY, substring(path, nchar(session$temporary))))
    }
  }
}
