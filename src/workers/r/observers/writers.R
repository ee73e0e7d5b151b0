# The functions that replace or remove a file without opening a connection. Each such file is copied first, for Undo.

hook_writers <- function(hook) {
  hook("file.create", "...", note_writes)
  hook("file.append", "file1", note_writes)
  hook("file.remove", "...", note_writes)
  hook("unlink", c("x", "recursive"), note_unlink)
  hook("file.rename", c("from", "to"), note_rename)
  hook("file.copy", c("from", "to", "overwrite"), note_copy)
  hook(c("png", "jpeg", "tiff", "bmp", "svg", "cairo_pdf", "cairo_ps"), "filename", note_pages, "grDevices")
  hook(c("pdf", "postscript"), "file", note_pages, "grDevices")
  # It may draw with the device of another package, such as ragg or svglite.
  hook_ggsave <- function(...) hook("ggsave", c("filename", "path"), note_ggsave, "ggplot2")
  if (isNamespaceLoaded("ggplot2")) hook_ggsave() else setHook(packageEvent("ggplot2", "onLoad"), hook_ggsave)
}

note_writes <- function(found, paths) {
  if (!is.character(paths)) return()
  for (path in absolute_path(paths[!is.na(paths) & nzchar(paths)])) {
    label <- found$label(path)
    if (!is.null(label) && !is_link(path)) track_write(found$backups, path, label)
  }
}

note_unlink <- function(found, paths, recursive) {
  if (!is.character(paths)) return()
  paths <- Sys.glob(paths)
  note_writes(found, c(paths, if (isTRUE(recursive)) unlist(lapply(paths, files_beneath, found = found))))
}

note_rename <- function(found, from, to) {
  if (!is.character(from)) return()
  moved <- c(from, unlist(lapply(from, files_beneath, found = found)))
  note_files(found, "reads", moved)
  note_writes(found, c(moved, to))
}

# A copy to a file goes through `file.create`. One into a folder does not.
note_copy <- function(found, from, to, overwrite) {
  into_folder <- is.character(from) && is.character(to) && length(to) == 1L && dir.exists(to)
  if (into_folder && isTRUE(overwrite)) note_writes(found, file.path(to, basename(from)))
}

note_ggsave <- function(found, name, folder) {
  if (is.character(name)) note_pages(found, if (is.null(folder)) name else file.path(folder, name))
}

# A name such as "page-%02d.png" stands for a file for each page.
note_pages <- function(found, name) {
  if (!is.character(name) || length(name) != 1L) return()
  if (!grepl("%[0-9]*d", name)) return(note_writes(found, gsub("%%", "%", name, fixed = TRUE)))
  pages <- 0L
  while (pages < limits$copiedFilesPerCell && file.exists(sprintf(name, pages + 1L))) pages <- pages + 1L
  note_writes(found, sprintf(name, seq_len(pages)))
}

files_beneath <- function(path, found) {
  if (!dir.exists(path) || is_link(path) || is.null(found$label(file.path(absolute_path(path), "file")))) return(NULL)
  utils::head(list.files(path, all.files = TRUE, full.names = TRUE, recursive = TRUE), limits$filesPerCell)
}

is_link <- function(path) {
  isTRUE(nzchar(Sys.readlink(path), keepNA = TRUE))
}
