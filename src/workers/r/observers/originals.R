# Copies of files as they were before a cell wrote to them, for Undo and for replay. Copy N of a cell is `kept/CELL/N`
# in the scratch folder, and `N.path` names its file, in case the kernel dies.

# By label, each file as this kernel last left it. The host has those contents already.
own_files <- new.env()

keep_originals <- function(cell_id) {
  list2env(list(folder = file.path(session$scratch, "kept", cell_id), targets = new.env(), count = 0L, bytes = 0))
}

expect_change <- function(originals, path, label) {
  if (!is.null(originals$targets[[label]])) return()
  signature <- signature_of(path)
  copy <- if (is.null(signature)) {
    "absent"
  } else if (identical(signature, own_files[[label]])) {
    "own"
  } else if (!is_absolute(label)) {
    copy_original(originals, path, label)
  }
  assign(label, list(path = path, signature = signature, copy = copy), originals$targets)
}

# By label, for each file that did change: the number of its copy, "own", "absent", or NULL if it was not kept.
changed_originals <- function(originals) {
  if (length(own_files) > limits$filesPerCell) own_files <<- new.env()
  changed <- Filter(
    function(target) !identical(signature_of(target$path), target$signature),
    as.list(originals$targets, all.names = TRUE)
  )
  for (label in names(changed)) own_files[[label]] <- signature_of(changed[[label]]$path)
  lapply(changed, `[[`, "copy")
}

# NULL when the file is past a limit or cannot be copied.
copy_original <- function(originals, path, label) {
  bytes <- file.size(path)
  room_bytes <- min(limits$copiedFileBytes, limits$copiedBytesPerCell - originals$bytes)
  # A pipe has the size 0 too, and reading it would take what the cell is about to send.
  if (bytes == 0 || bytes > room_bytes || originals$count >= limits$copiedFilesPerCell) return(NULL)
  originals$count <- originals$count + 1L
  originals$bytes <- originals$bytes + bytes
  dir.create(originals$folder, recursive = TRUE)
  copy <- file.path(originals$folder, originals$count)
  if (!file.copy(path, copy)) return(NULL)
  writeBin(charToRaw(valid_utf8(label)), paste0(copy, ".path"))
  originals$count
}

signature_of <- function(path) {
  status <- file.info(path, extra_cols = FALSE)
  if (isFALSE(status$isdir)) c(status$size, status$mtime, status$ctime)
}
