# Which variables data.table has changed by reference.

include("flow/categories", "flow/known-functions", "values/bindings")

# `code` is a statement's own, and `reached` also has the names in the functions that it called.
changed_in_place <- function(code, reached) {
  if (!any(reached %in% c(IN_PLACE, COLUMN_ASSIGNERS))) return(NULL)
  is_table <- function(name) is.list(peek(name)) || is.environment(peek(name))
  # A function may be given any of the tables, under a name of its own.
  direct <- length(code$updated) > 0L && all(code$updated %in% setdiff(code$names, code$hidden)) &&
    !any(vapply(intersect(reached, names(dependencies)), updates_tables, NA))
  targets <- Filter(is_table, intersect(if (direct) code$updated else reached, variable_names()))
  union(targets, sharing_memory_with(targets))
}

updates_tables <- function(name) {
  any(dependencies[[name]]$names %in% c(IN_PLACE, COLUMN_ASSIGNERS))
}

# After `b <- a` or `column <- a$x`, a change of `a` by reference is a change of those too.
sharing_memory_with <- function(names) {
  addresses <- function(nodes) vapply(nodes, function(node) format.default(address_of(node)), "")
  tables <- Filter(is.data.frame, unlist(lapply(names, function(name) nodes_of(peek(name))), recursive = FALSE))
  changed <- addresses(c(tables, unlist(lapply(tables, unclass), recursive = FALSE)))
  shares <- function(name) any(addresses(nodes_of(peek(name))) %in% changed)
  if (length(changed) > 0L) Filter(shares, setdiff(variable_names(), names))
}
