# What is inside a value, by position. No method of its class is called.

include("values/bindings")

count_contents <- function(value) {
  if (typeof(value) == "environment") return(length(field_names(value)))
  if (typeof(value) %in% c("S4", "object")) return(length(slots_of(value)))
  if (inherits(value, "POSIXlt")) return(0L)
  count <- plain_length(value)
  if (is.list(value) || (is.atomic(value) && count > 1L)) count else 0L
}

# A list of the items at these positions, named by their labels.
contents <- function(value, positions) {
  positions <- positions[positions <= count_contents(value)]
  if (typeof(value) == "environment") {
    names <- field_names(value)[positions]
    return(structure(lapply(names, peek, value), names = names))
  }
  if (typeof(value) %in% c("S4", "object")) return(slots_of(value)[positions])
  take <- if (is.list(value)) item_of else slice
  items <- lapply(positions, function(position) take(value, position))
  labels <- sprintf(if (is.list(value)) "[[%.0f]]" else "[%.0f]", positions + 0)
  given <- attr(value, "names", exact = TRUE)[positions]
  named <- which(!is.na(given) & nzchar(given))
  structure(items, names = replace(labels, named, given[named]))
}

# `path` is a variable's name, then a position from 0 for each step inside it.
value_at <- function(path) {
  name <- path[[1]]
  if (!name %in% variable_names()) stop("There is no variable named ", name, ".")
  value <- peek(name)
  for (position in path[-1L]) {
    found <- contents(value, position + 1)
    if (length(found) == 0L) stop(name, " has changed, and no longer holds that item.")
    value <- found[[1]]
  }
  value
}

# The positions that a `start` from 0 and a `count` cover, among `total`.
span_of <- function(span, total) {
  span$start + seq_len(max(min(span$count, total - span$start), 0))
}

plain_length <- function(value) {
  if (is.list(value) || is.atomic(value)) length(unclass(value)) else 1L
}

item_of <- function(items, position) {
  if (identical(.subset2(items, position), quote(expr = ))) unread("missing argument") else .subset2(items, position)
}

# Part of a vector. The attributes that give a factor or a date its meaning are kept.
slice <- function(vector, positions) {
  meaning <- attributes(vector)
  shaped <- any(c("dim", "tsp") %in% names(meaning))
  `attributes<-`(.subset(vector, positions), if (!shaped) meaning[names(meaning) != "names"])
}

field_names <- function(scope) {
  ls(as.environment(scope), sorted = TRUE)
}

slots_of <- function(object) {
  slots <- attributes(object)
  slots[!names(slots) %in% c("class", "S7_class")]
}
