# What a cell does to files. R has no audit events, so base R's own functions report what they are given.

include("observers/backups", "observers/paths", "observers/writers")

watch_files <- function() {
  # NULL between cells, and while a hook is at work.
  seen <- NULL

  hook <- function(names, arguments, handle, package = "base") {
    report <- function(frame) {
      if (is.null(seen)) return()
      # An argument is the cell's own code, so it is evaluated where its errors and its reads are the cell's.
      values <- lapply(arguments, function(name) if (name == "...") evalq(c(...), frame) else frame[[name]])
      found <- seen
      on.exit(seen <<- found)
      seen <<- NULL
      tryCatch(
        suppressWarnings(do.call(handle, c(found, values), quote = TRUE)),
        error = function(error) found$flags$incomplete <- TRUE
      )
    }
    for (name in names) run_before(name, report, package)
  }
  hook(c("file", "gzfile", "bzfile", "xzfile"), c("description", "open"), note_connection)
  hook("file.append", "file2", function(found, paths) note_files(found, "reads", paths))
  # A package that reads in compiled code, as readr and data.table do, resolves the path first.
  hook(c("normalizePath", "path.expand"), "path", function(found, paths) note_files(found, "named", paths))
  hook("system", "command", note_command)
  hook("system2", c("command", "args"), note_command)
  hook("pipe", "description", note_command)
  hook(c("url", "socketConnection"), NULL, function(found) found$flags$network <- TRUE)
  hook_writers(hook)

  list(
    start = function(cell_id) {
      lists <- list(reads = new.env(), named = new.env(), flags = list(), count = 0L)
      seen <<- list2env(c(lists, label = path_labeller(), backups = new_backups(cell_id)))
    },
    # Only what happened is in the report.
    stop = function() {
      found <- seen
      seen <<- NULL
      labels <- lapply(list(reads = found$reads, named = found$named), function(set) json_array(sort(names(set))))
      report <- c(labels, list(before = changed_files(found$backups)), found$flags)
      report[lengths(report) > 0L]
    }
  )
}

note_connection <- function(found, path, mode) {
  if (grepl("^(https?|ftps?)://", path)) found$flags$network <- TRUE
  # Without a mode, the connection may be opened later in either direction.
  if (!startsWith(mode, "w")) note_files(found, if (nzchar(mode)) "reads" else "named", path)
  label <- if (nzchar(path) && grepl("[wa+]", mode)) found$label(absolute_path(path))
  if (!is.null(label)) track_write(found$backups, absolute_path(path), label)
}

note_command <- function(found, command, arguments = NULL) {
  found$flags$spawned <- TRUE
  quoted <- unlist(strsplit(c(command, arguments), "['\"]"))
  words <- unique(c(quoted, unlist(strsplit(quoted, "[[:space:]<>|;&()=]+"))))
  note_files(found, "named", utils::head(words, limits$commandWords))
}

# What the cell has written itself is no input.
note_files <- function(found, list, paths) {
  if (!is.character(paths)) return()
  for (path in absolute_path(paths[file.exists(paths) & !dir.exists(paths)])) {
    label <- found$label(path)
    if (is.null(label) || !is.null(found[[list]][[label]]) || !is.null(found$backups$targets[[label]])) next
    if (found$count >= limits$filesPerCell) stop("There are too many files to list.")
    found$count <- found$count + 1L
    assign(label, TRUE, found[[list]])
  }
}
