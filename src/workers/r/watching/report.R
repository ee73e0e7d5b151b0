# Adds findings and steps to the running cell, each at the line of the call that is being watched.

# `subject` tells apart the findings of one kind in a statement, and is the same in each turn of a loop.
add_finding <- function(kind, subject, ...) {
  cell <- watched$statement$cell
  key <- paste(c(kind, subject), collapse = " ")
  slot <- paste(cell$current, key)
  if (!is.null(cell$findings[[slot]]) || length(cell$findings) >= limits$findingsPerCell) return()
  finding <- c(list(kind = kind, key = key, message = paste0(..., module_place(), ".")), watched_place())
  cell$findings <- c(cell$findings, structure(list(finding), names = slot))
}

# The turns of a loop are added up. A count is NULL where there is none, or it is not known.
add_step <- function(operation, before, after, detail = NULL, path = NULL) {
  cell <- watched$statement$cell
  place <- watched_place()
  slot <- paste(cell$current, place$line, operation, watched$call$id, call_number())
  step <- cell$row_steps[[slot]]
  if (!is.null(step)) {
    step$times <- (step$times %||% 1L) + 1L
    step$before <- if (!is.null(step$before) && !is.null(before)) as.numeric(step$before) + before
    step$after <- if (!is.null(step$after) && !is.null(after)) as.numeric(step$after) + after
    if (!identical(step$path, path)) step$path <- NULL
  } else if (length(cell$row_steps) < limits$rowStepsPerCell - 1L) {
    step <- list(operation = operation, before = before, after = after, detail = detail, path = path)
    step <- c(step[lengths(step) > 0L], place, id = watched$call$id)
  } else {
    slot <- "rest"
    step <- cell$row_steps$rest %||% c(list(operation = "unknown", detail = "too many steps to count"), place)
  }
  if (is.null(step$after)) step$unseen <- TRUE
  cell$row_steps <- replace(as.list(cell$row_steps), slot, list(step))
}

# The sums of this function's steps would fall short from here on.
give_up_counting <- function(id) {
  cell <- watched$statement$cell
  for (slot in names(cell$row_steps)) {
    step <- cell$row_steps[[slot]]
    if (!identical(step$id, id) || step$statementLine != watched$statement$place[[1L]]) next
    step[c("before", "after", "times")] <- NULL
    cell$row_steps[[slot]] <- utils::modifyList(step, list(unseen = TRUE, detail = "too many calls to count"))
  }
}

# False once this place has been inspected often enough.
should_inspect <- function() {
  sites <- watched$statement$sites
  site <- paste("inspected", watched$call$id, watched_place()$line)
  sites[[site]] <- (sites[[site]] %||% 0L) + 1L
  sites[[site]] <= INSPECTED_CALLS
}

# The running statement, and those after it.
rest_of_cell <- function() {
  cell <- watched$statement$cell
  cell$statements[cell$current:length(cell$statements)]
}

watched_call <- function() {
  ask_frame(watched$call$frame, sys.call)
}

# R knows only where a statement begins. The step of a pipeline is found by its name among that statement's lines.
watched_place <- function() {
  source <- watched$statement$cell$source
  place <- enclosing_place()
  lines <- place[[1L]]:min(place[[3L]], length(source$lines))
  pattern <- paste0("(?<![\\w.])\\Q", watched$call$name, "\\E\\(")
  hits <- if (length(lines) > 1L) gregexpr(pattern, sub("^\\s*#.*", "", source$lines[lines]), perl = TRUE)
  named <- rep(lines[seq_along(hits)], vapply(hits, function(starts) sum(starts > 0L), 0L))
  line <- if (length(named) > 0L) named[[min(call_number(), length(named))]] else place[[1L]]
  list(line = line, statementLine = watched$statement$place[[1L]])
}

# The innermost statement of this cell that is running.
enclosing_place <- function() {
  source <- watched$statement$cell$source
  in_cell <- function(place) identical(attr(place, "srcfile"), source)
  place <- watched$call$place %||% Find(in_cell, running_places(), right = TRUE) %||% watched$statement$place
  watched$call$place <- place
}

running_places <- function() {
  places <- lapply(sys.calls(), attr, "srcref")
  places[lengths(places) > 0L]
}

# Counts the different calls of one function in that statement, as they end. A loop makes the same call again.
call_number <- function() {
  if (!is.null(watched$call$number)) return(watched$call$number)
  sites <- watched$statement$sites
  site <- paste(watched$call$id, enclosing_place()[[1L]])
  # As text, since `do.call` puts whole tables into a call.
  text <- paste(deparse(watched_call(), 500L, nlines = 2L), collapse = "")
  if (!text %in% sites[[site]] && length(sites[[site]]) < INSPECTED_CALLS) sites[[site]] <- c(sites[[site]], text)
  watched$call$number <- match(text, sites[[site]], INSPECTED_CALLS)
}

# For a call in a file that was sourced, such as " (clean.R, line 12)".
module_place <- function() {
  for (place in utils::tail(running_places(), 1L)) {
    name <- attr(place, "srcfile")$filename %||% ""
    if (grepl("[.][Rr]$", name)) return(sprintf(" (%s, line %d)", basename(name), place[[1L]]))
  }
}

# NULL for what is no table in memory, such as one in a database.
rows_in <- function(table) {
  if (is.data.frame(table)) .row_names_info(table, 2L)
}

# Of a file that is given by its name or as a connection: relative to the workspace, or absolute. Otherwise NULL.
table_path <- function(file) {
  if (inherits(file, "connection")) file <- if (inherits(file, c("file", "gzfile"))) summary(file)$description
  if (!is.character(file) || length(file) != 1L || !utils::file_test("-f", file)) return(NULL)
  path <- file.path(normalizePath(dirname(file), "/"), basename(file))
  inside <- paste0(sub("/$", "", normalizePath(session$workspace, "/")), "/")
  if (startsWith(path, inside)) substring(path, nchar(inside) + 1L) else path
}
