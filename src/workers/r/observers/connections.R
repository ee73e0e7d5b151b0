# Connections to files. One may stay open for many statements, and one without a mode may be read or written.

include("observers/writers")

# By description, those that earlier statements left: the `path`, and whether it has a `mode`.
open_connections <- list()

observe_connections <- function() {
  makers <- c("file", "gzfile", "bzfile", "xzfile")
  observe(makers, c("description", "open"), note_connection)
  # Packages open a connection before they write to it. The cell's own code need not.
  observe(makers, c("description", "open"), from = function(package) package == "R_GlobalEnv", function(path, mode) {
    if (identical(mode, "") && isTRUE(file.size(path) <= ARGUMENT_BYTES)) for_each_file(path, keep_before_write)
  })
  observe("open", c("con", "..."), note_opening)
  observe("fifo", NULL, function() record("unwatchable", "It used a named pipe, whose data is not recorded."))
}

note_opening <- function(connection, arguments) {
  if (!inherits(connection, c("file", "gzfile", "bzfile", "xzfile"))) return()
  note_connection(summary(connection)$description, if (is.character(arguments)) arguments[[1]] else "r")
}

note_connection <- function(path, mode) {
  if (!is.character(path) || !is.character(mode) || path[[1]] %in% c("", "stdin")) return()
  if (grepl(URL, path)) return(note_network())
  if (grepl("^(clipboard|X11_)", path)) return(record("unwatchable", "It read the clipboard, which is not recorded."))
  if (grepl("^r|^a.*[+]", mode)) note_reads(path)
  if (grepl("[wa+]", mode)) note_writes(path, append = startsWith(mode, "a"))
  if (!startsWith(mode, "r") || grepl("+", mode, fixed = TRUE)) {
    full <- absolute_path(path)
    record("connections", path.expand(path), list(path = full, mode = mode, signature = signature_of(full)))
  }
}

begin_connections <- function() {
  for (description in names(open_connections)) {
    connection <- open_connections[[description]]
    open_connections[[description]]["signature"] <<- list(signature_of(connection$path))
    if (nzchar(connection$mode)) note_writes(connection$path, held = TRUE)
  }
}

# A connection without a mode was written if its file has changed. Otherwise it was read, unless it is only being kept.
end_connections <- function(effects) {
  made <- recorded("connections")
  all <- c(made, open_connections[setdiff(names(open_connections), names(made))])
  if (length(all) == 0L) return()
  for (description in names(all)) {
    connection <- all[[description]]
    if (nzchar(connection$mode)) next
    is_new <- description %in% names(made)
    if (!identical(signature_of(connection$path), connection$signature)) {
      note_written(connection$path, connection$signature)
    } else if (if (is_new) !hold_connection(effects$defines) else hold_connection(effects$uses)) {
      note_reads(connection$path)
    }
  }
  descriptions <- vapply(getAllConnections(), function(number) summary(getConnection(number))$description, "")
  open_connections <<- all[intersect(names(all), descriptions)]
}

hold_connection <- function(names) {
  any(vapply(names, function(name) any(vapply(nodes_of(peek(name)), inherits, NA, "connection")), NA))
}
