# Follows what the statements of a cell do with chance.

include("chance", "values/bindings")

# Statements that share a line share their stream, since an export can only come between lines.
begin_draws <- function(cell, position) {
  places <- attr(cell$statements, "srcref")
  line <- places[[position]][[1L]]
  if (position > 1L && line == places[[position - 1L]][[3L]]) return()
  cell$stream_line <- line
  chance$begin(cell$seed, line)
}

# Gives what the statement did to `@random`. The kind of generator outlasts a seed, so a replay needs what set it.
end_draws <- function(cell) {
  statement <- cell$statements[cell$current]
  draws <- chance$end(function(drew) handles_state(statement, drew))
  if (draws$needs_place) cell$seeded_lines <- union(cell$seeded_lines, cell$stream_line)
  if (draws$unseeded) cell$unseeded <- TRUE
  roles <- lapply(draws[c("uses", "defines", "changes")], function(has) if (has) "@random")
  c(roles, prepares = draws$sets_kind)
}

# In its own code, or in a function of the user's that it names. A saved workspace brings a state too.
handles_state <- function(statement, drew) {
  names <- unique(all.names(statement))
  own <- Filter(is.function, lapply(intersect(names, variable_names()), peek))
  code <- c(as.character(attr(statement, "srcref")[[1L]]), unlist(lapply(own, deparse)))
  any(grepl(".Random.seed", code, fixed = TRUE, useBytes = TRUE)) || drew && "load" %in% names
}

reported_chance <- function(cell) {
  unseeded <- isTRUE(cell$unseeded)
  if (length(cell$seeded_lines) == 0L && !unseeded) return(NULL)
  list(seed = cell$seed, lines = json_array(cell$seeded_lines), unseeded = unseeded)
}
