# The code that `source` runs is followed as part of the statement that called it.

# For each script since `take_scripts`: its statements as they were when it ran, or NULL if they are not known.
sourced <- list()

watch_scripts <- function() {
  note <- function(frame) {
    file <- if (!evalq(missing(file), frame)) frame$file
    unreadable <- function(error) NULL
    is_file <- is.character(file) && length(file) == 1L && file.exists(file)
    code <- if (is_file) tryCatch(suppressWarnings(parse(file, keep.source = FALSE)), error = unreadable)
    sourced <<- c(sourced, list(code))
  }
  run_before("source", note)
  # R loads each package with this one.
  run_before("sys.source", function(frame) if (!isNamespace(frame$envir)) note(frame))
}

take_scripts <- function() {
  on.exit(sourced <<- list())
  unique(sourced)
}
