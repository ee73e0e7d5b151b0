# Copies of files as they were before a cell wrote to them, for Undo and for replay. Copy N of a cell is `kept/CELL/N`
# in the scratch folder, and `N.path` names its file, in case the kernel dies.

# By label, each file as this kernel last left it. Assay has those contents already.
own_files <- new.env()

new_backups <- function(cell_id) {
  list2env(list(folder = file.path(session$scratch, "kept", cell_id), targets = new.env(), count = 0L, bytes = 0))
}

track_write <- function(backups, path, label) {
  if (!is.null(backups$targets[[label]])) return()
  signature <- signature_of(path)
  copy <- if (is.null(signature)) {
    "absent"
  } else if (identical(signature, own_files[[label]])) {
    "own"
  } else if (!is_absolute(label)) {
    back_up(backups, path, label)
  }
  assign(label, list(path = path, signature = signature, copy = copy), backups$targets)
}

# By label, for each file that did change: the number of its copy, "own", "absent", or NULL if it was not kept.
changed_files <- function(backups) {
  if (length(own_files) > limits$filesPerCell) own_files <<- new.env()
  changed <- Filter(
    function(target) !identical(signature_of(target$path), target$signature),
    as.list(backups$targets, all.names = TRUE)
  )
  for (label in names(changed)) own_files[[label]] <- signature_of(changed[[label]]$path)
  lapply(changed, `[[`, "copy")
}

# NULL when the file is past a limit or cannot be copied.
back_up <- function(backups, path, label) {
  bytes <- file.size(path)
  room_bytes <- min(limits$copiedFileBytes, limits$copiedBytesPerCell - backups$bytes)
  # A pipe has the size 0 too, and reading it would take what the cell is about to send.
  if (bytes == 0 || bytes > room_bytes || backups$count >= limits$copiedFilesPerCell) return(NULL)
  backups$count <- backups$count + 1L
  backups$bytes <- backups$bytes + bytes
  dir.create(backups$folder, recursive = TRUE)
  copy <- file.path(backups$folder, backups$count)
  if (!file.copy(path, copy)) return(NULL)
  writeBin(charToRaw(valid_utf8(label)), paste0(copy, ".path"))
  backups$count
}

signature_of <- function(path) {
  status <- file.info(path, extra_cols = FALSE)
  if (isFALSE(status$isdir)) c(status$size, status$mtime, status$ctime)
}
