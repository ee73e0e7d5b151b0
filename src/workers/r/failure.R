# What Assay is told of a cell that did not finish: the error, the lines that led to it, and what it had set.

include("values/description")

TRACEBACK_FRAMES <- 20L
MESSAGE_CHARACTERS <- 100000L

describe_failure <- function(failure, cell) {
  places <- places_of(failure$stack, cell)
  message <- shorten(failure$message, MESSAGE_CHARACTERS)
  unparsed <- cell$current == 0L && failure$status == "error"
  label <- if (failure$status == "error") "Error" else "Interrupt"
  traceback <- c(frame_lines(places), headline(label, if (!unparsed) failure$call, message))
  assigned <- intersect(cell$assigned, variable_names())
  line <- if (unparsed) syntax_error_line(message, cell) else if (length(places) > 0L) places[[1]][[1]]
  list(
    status = failure$status,
    error = list(
      name = if (unparsed) "parseError" else failure$name,
      message = message,
      traceback = paste(traceback, collapse = "\n")
    ),
    progress = list(line = line, assigned = lapply(assigned, describe_assigned))
  )
}

# The source references of the calls that cells made. The worker and installed packages have none in a cell.
places_of <- function(stack, cell) {
  in_cell <- function(place) !is.null(place) && startsWith(attr(place, "srcfile")$filename %||% "", "<cell ")
  places <- Filter(in_cell, lapply(stack, attr, "srcref"))
  if (cell$current == 0L) return(places)

  statement <- attr(cell$statements, "srcref")[[cell$current]]
  within <- function(place) {
    identical(attr(place, "srcfile"), cell$source) && place[[1]] >= statement[[1]] && place[[3]] <= statement[[3]]
  }
  if (length(places) == 0L || !within(places[[1]])) return(c(list(statement), places))
  # Of a loop or a block, the line inside it says more than its first.
  while (length(places) > 1L && within(places[[2]]) && identical(c(places[[1]]), c(statement))) places <- places[-1L]
  places
}

frame_lines <- function(places) {
  if (length(places) == 0L) return(character())
  frames <- rle(vapply(places, frame_text, ""))$values
  omitted <- length(frames) - TRACEBACK_FRAMES
  if (omitted > 0L) {
    half <- TRACEBACK_FRAMES %/% 2L
    frames <- c(utils::head(frames, half), sprintf("  [%d more calls]", omitted), utils::tail(frames, half))
  }
  c("Traceback (most recent call last):", frames)
}

frame_text <- function(place) {
  source <- attr(place, "srcfile")
  sprintf("  %s, line %d\n    %s", source$filename, place[[1]], shorten(trimws(source$lines[place[[1]]]), 200L))
}

syntax_error_line <- function(message, cell) {
  line <- regmatches(message, regexec("<cell \\d+>:(\\d+):", message))[[1]][2]
  min(as.integer(line), length(cell$source$lines))
}

# The length of a data frame is its rows, as in Python.
describe_assigned <- function(name) {
  value <- peek(name)
  shape <- shape_of(value)
  list(name = name, type = type_of(value), length = if (length(shape) > 0L) shape[[1]])
}
