# Copies of files as they were before a cell wrote to them, for Undo and for replay. Copy N of a cell is `kept/CELL/N`
# in the scratch folder, and `N.path` names its file, in case the kernel dies.

# By label, each file as this kernel last left it. Assay has those contents already.
own_files <- new.env()

new_backups <- function(cell_id) {
  unlink(file.path(session$scratch, c("kept", "written")), recursive = TRUE, expand = FALSE)
  folder <- file.path(session$scratch, "kept", cell_id)
  list2env(list(cell_id = cell_id, folder = folder, targets = new.env(), count = 0L, bytes = 0))
}

# What is known of a file before the cell first changes it.
new_target <- function(backups, path, label) {
  signature <- signature_of(path)
  copy <- if (is.null(signature)) {
    "absent"
  } else if (identical(signature, own_files[[label]])) {
    "own"
  } else if (!is_absolute(label)) {
    back_up(backups, path, label)
  }
  list(path = path, signature = signature, copy = copy)
}

# Lists a file where Assay can see it while the cell runs, and if the kernel dies.
announce_write <- function(backups, label) {
  path <- file.path(session$scratch, "written")
  heading <- if (!file.exists(path)) charToRaw(backups$cell_id)
  append_bytes(path, c(heading, as.raw(0L), charToRaw(valid_utf8(label))))
}

append_bytes <- function(path, bytes) {
  connection <- file(path, "ab")
  on.exit(close(connection))
  writeBin(bytes, connection)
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
  # Forks count on from the same number.
  number <- backups$count + if (is_kernel_process()) 0 else Sys.getpid() * (limits$copiedFilesPerCell + 1)
  copy <- file.path(backups$folder, sprintf("%.0f", number))
  if (!file.copy(path, copy)) return(NULL)
  writeBin(charToRaw(valid_utf8(label)), paste0(copy, ".path"))
  number
}

# A file's size, mtime and ctime. NULL where there is none.
signature_of <- function(path) {
  status <- file.info(path, extra_cols = FALSE)
  if (isFALSE(status$isdir)) c(status$size, status$mtime, status$ctime)
}

# Of files by label, each with its `path` and an earlier `signature`: those that are no longer so.
changed_since <- function(files) {
  as.character(names(Filter(function(file) !identical(signature_of(file$path), file$signature), files)))
}
