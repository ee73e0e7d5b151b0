# Which variables data.table has changed by reference.

include("flow/categories", "flow/known-functions", "values/bindings")

# `code` is a statement's own, and `reached` also has the names in the functions that it called.
changed_in_place <- function(code, reached) {
  # As in `lapply(tables, setnames, ...)`.
  handed_on <- setdiff(intersect(paste0(reached, "()"), IN_PLACE), c(reached, "set()"))
  indirect <- ANY_TABLE %in% reached || length(handed_on) > 0L
  if (!indirect && length(code$updated) == 0L) return(NULL)
  variables <- variable_names()
  named <- !indirect && all(code$updated %in% setdiff(variables, code$hidden)) && !"%>%" %in% code$names
  is_table <- function(name) is.list(peek(name)) || is.environment(peek(name))
  targets <- Filter(is_table, intersect(if (named) code$updated else reached, variables))
  union(targets, sharing_memory_with(targets))
}

# After `b <- a` or `column <- a$x`, a change of `a` by reference is a change of those too.
sharing_memory_with <- function(names) {
  addresses <- function(nodes) vapply(nodes, function(node) format.default(address_of(node)), "")
  tables <- Filter(is.data.frame, unlist(lapply(names, function(name) nodes_of(peek(name))), recursive = FALSE))
  changed <- addresses(c(tables, unlist(lapply(tables, unclass), recursive = FALSE)))
  shares <- function(name) any(addresses(nodes_of(peek(name))) %in% changed)
  if (length(changed) > 0L) Filter(shares, setdiff(variable_names(), names))
}
