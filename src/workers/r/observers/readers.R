# The files that a statement reads or looks for, the commands that it runs, and its use of the network.

include("flow/syntax", "observers/recording", "observers/system-watch")

NETWORK <- "It got data over the network, which may have changed since."
URL <- "^(https?|ftps?|s3|gs)://"
# A file that is only named on a command line will probably be read, so a large one is not worth a copy.
ARGUMENT_BYTES <- 16 * 2^20
# These start programs to learn about the machine.
MACHINERY <- words_of(".osVersion Sys.timezone Sys.which detectCores extSoftVersion grSoftVersion loadNamespace")

observe_readers <- function() {
  observe("file.append", "file2", note_reads)
  observe("readRenviron", "path", note_reads)
  observe("dyn.load", "x", note_reads)
  observe(c("md5sum", "sha256sum"), "files", note_reads, "tools")
  observe("unz", "description", note_reads)
  observe("unzip", "zipfile", note_archive, "utils")
  observe("file.exists", "...", note_probes)
  observe("dir.exists", "paths", note_probes)
  observe("file.access", "names", note_probes)
  # A package that reads in compiled code, as readr and data.table do, resolves the path or looks at the file first.
  is_added <- function(package) !package %in% c("R_GlobalEnv", "base", "tools", "utils")
  observe(c("normalizePath", "path.expand"), "path", note_resolved, from = is_added)
  observe("file.info", "...", note_reads, from = is_added)

  observe("system", "command", note_command)
  observe("system2", c("command", "args", "stdin", "stdout"), note_command)
  observe("pipe", "description", note_command)
  observe("url", "description", note_url)
  observe("download.file", "url", note_url, "utils")
  observe(c("curlGetHeaders", "socketConnection", "socketAccept"), NULL, note_network, from = function(package) {
    package != "parallel"
  })
  observe("make.socket", NULL, note_network, "utils")
}

note_reads <- function(paths) {
  for_each_file(paths, note_read, use_temporary)
}

# `opened` has the files that were read as they were before the cell.
note_read <- function(path, label, kind = "reads") {
  signature <- signature_of(path)
  if (is.null(signature)) return(note_probe(path, label))
  if (!is_recorded("opened", label, "cell") && !has_room()) return()
  record(kind, label)
  target <- recording$backups$targets[[label]]
  if (is.null(target) || identical(target$signature, signature)) record("opened", label, signature, "cell")
}

# A writer resolves its path too, so these count only if the statement leaves them as they are.
note_resolved <- function(paths) {
  for_each_file(paths, temporary = use_temporary, function(path, label) {
    record("resolved", label, list(path = path, signature = signature_of(path)))
  })
}

settle_resolved <- function() {
  files <- Filter(function(file) !is.null(file$signature), recorded("resolved"))
  outputs <- c(recorded_keys("aimed"), changed_since(files))
  for (label in setdiff(names(files), outputs)) note_read(files[[label]]$path, label)
}

note_probes <- function(paths) {
  for_each_file(paths, note_probe, use_temporary)
}

note_probe <- function(path, label) {
  kind <- if (file.exists(path)) "present" else "absent"
  if (path != session$workspace && !is_recorded(kind, label) && has_room()) record(kind, label)
}

use_temporary <- function(name) {
  record("temporary", name)
}

note_archive <- function(path) {
  note_reads(path)
  record("flags", "native")
}

note_url <- function(url) {
  if (all(startsWith(url, "file://"))) note_reads(url) else note_network()
}

note_network <- function() {
  record("flags", "network", scope = "cell")
  record("unwatchable", NETWORK)
}

note_command <- function(command, ...) {
  if (any(vapply(sys.calls(), is_call_of, NA, MACHINERY))) return()
  line <- c(command, unlist(Filter(is.character, list(...))))
  quoted <- unlist(strsplit(line, "['\"]"))
  words <- unlist(strsplit(quoted, "[[:space:]<>|;&()=]+"))
  words <- words[nzchar(words)]
  record("flags", "spawned", scope = "cell")
  record("variables", "*")
  record("unseen", sprintf("It started a subprocess (%s), whose reads cannot be seen.", basename(words[[1]])))
  for_each_file(utils::head(unique(c(quoted, words)), limits$commandWords), note_argument, use_temporary)
  watch_command(paste(line, collapse = " "))
}

note_argument <- function(path, label) {
  if (is.null(signature_of(path)) || (is_absolute(label) && file.access(path, 1L) == 0L)) return()
  record("suspects", label)
  if (file.size(path) <= ARGUMENT_BYTES) keep_before_write(path, label)
}
