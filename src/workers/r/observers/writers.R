# The files that a statement may be about to replace or remove. Each is copied first, for Undo. Which of them it did
# change shows when it ends.

include("observers/readers")

observe_writers <- function() {
  observe(c("file.create", "file.remove"), "...", note_writes)
  observe("file.append", "file1", function(paths) note_writes(paths, append = TRUE))
  observe("unlink", c("x", "recursive"), note_unlink)
  observe("file.rename", c("from", "to"), note_rename)
  observe("file.copy", c("from", "to", "recursive"), note_copy)
  observe(c("file.link", "file.symlink"), c("from", "to"), function(from, to) note_archive(from))
  observe("dir.create", "path", note_new_folder)
  observe("setwd", "dir", note_folder)
  observe("download.file", "destfile", note_writes, "utils")
  # The table goes first, since it may be read from the file that it replaces.
  note_table <- function(table, path, append) note_writes(path, isTRUE(append))
  observe("fwrite", c("x", "file", "append"), note_table, "data.table")
  observe("vroom_write", c("x", "file", "append"), note_table, "vroom")
  # It may draw with the device of another package, such as ragg or svglite.
  observe("ggsave", c("filename", "path"), note_ggsave, "ggplot2")
}

# What is added to a file follows what it held. `held`: an earlier statement opened it, so this one may leave it alone.
note_writes <- function(paths, append = FALSE, held = FALSE) {
  if (!is.character(paths)) return()
  links <- which(nzchar(Sys.readlink(paths), keepNA = TRUE))
  paths[links] <- normalizePath(paths[links], "/", mustWork = FALSE)
  for_each_file(paths, temporary = function(name) record("temporary_writes", name, append), function(path, label) {
    if (append && file.exists(path)) note_read(path, label, "appends")
    if (is_recorded("aimed", label) || !keep_before_write(path, label)) return()
    signature <- signature_of(path)
    # Two writes within a tick of the clock can leave the same signature.
    if (!held && isTRUE(signature[3] > as.numeric(Sys.time()) - limits$clockTickMs / 1000)) signature <- "recent"
    record("aimed", label, list(path = path, signature = signature))
    announce_write(recording$backups, label)
  })
}

# For a write that shows only afterwards. It is too late for a copy.
note_written <- function(path, signature) {
  for_each_file(path, temporary = function(name) record("temporary_writes", name), function(path, label) {
    copy <- if (is.null(signature)) "absent" else if (identical(signature, own_files[[label]])) "own"
    record("targets", label, list(path = path, signature = signature, copy = copy), "cell")
    record("aimed", label, list(path = path, signature = signature))
  })
}

# False if the cell has too many files.
keep_before_write <- function(path, label) {
  if (is_recorded("targets", label, "cell")) return(TRUE)
  room <- has_room()
  if (room) record("targets", label, new_target(recording$backups, path, label), "cell") else record("flags", "native")
  room
}

note_unlink <- function(paths, recursive) {
  if (!is.character(paths)) return()
  paths <- Sys.glob(paths)
  note_writes(c(paths, if (isTRUE(recursive)) unlist(lapply(paths, files_beneath))))
}

note_rename <- function(from, to) {
  if (!is.character(from) || !is.character(to)) return()
  for (index in seq_along(from)) {
    inner <- files_beneath(from[[index]])
    note_reads(c(from[[index]], inner))
    note_writes(c(from[[index]], inner, to[[index]], paste0(to[[index]], substring(inner, nchar(from[[index]]) + 1L))))
  }
}

# A copy to a file goes through `file.create` and `file.append`. One into a folder does not.
note_copy <- function(from, to, recursive) {
  if (!is.character(from) || !is.character(to) || length(to) != 1L || !dir.exists(to)) return()
  for (source in from) {
    inner <- if (isTRUE(recursive)) files_beneath(source)
    if (isTRUE(recursive) && dir.exists(source)) note_listings(source, "**")
    note_reads(c(source, inner))
    note_writes(paste0(file.path(to, basename(source)), c("", substring(inner, nchar(source) + 1L))))
  }
}

note_new_folder <- function(folder) {
  for_each_file(folder, function(path, label) {
    while (!is_absolute(label) && label != "." && !file.exists(path)) {
      record("made", label, scope = "cell")
      path <- dirname(path)
      label <- dirname(label)
    }
  })
  note_folder(folder)
}

note_folder <- function(folder) {
  for_each_file(folder, function(path, label) {
    if (!is_absolute(label) && dir.exists(path)) record("folders", label, scope = "cell")
  })
}

note_ggsave <- function(name, folder) {
  if (is.character(name)) note_pages(if (is.null(folder)) name else file.path(folder, name))
}

# A name such as "page-%02d.png" stands for a file for each page.
note_pages <- function(name) {
  if (!is.character(name) || length(name) != 1L) return()
  if (!grepl("%[0-9]*d", name)) return(note_writes(gsub("%%", "%", name, fixed = TRUE)))
  if (startsWith(name, session$scratch)) return()
  pages <- 0L
  while (pages < limits$copiedFilesPerCell && file.exists(sprintf(name, pages + 1L))) pages <- pages + 1L
  for_each_file(sprintf(name, seq_len(pages)), keep_before_write)
  record("flags", "native")
}

files_beneath <- function(path) {
  if (!dir.exists(path) || isTRUE(nzchar(Sys.readlink(path), keepNA = TRUE))) return(NULL)
  utils::head(list.files(path, all.files = TRUE, full.names = TRUE, recursive = TRUE), 2L * limits$filesPerCell + 1L)
}
