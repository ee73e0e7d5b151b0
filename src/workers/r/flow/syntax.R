# Reads code without running it.

include("flow/known-functions")

ASSIGNMENTS <- c("<-", "=", "<<-", "%<>%")
# Among the names of code that may change any table which it is given.
ANY_TABLE <- "<any table>"

# - `names`: all that the code may look up. A function that it calls is there twice, as `f` and as `f()`. A package
#   that it names is there as `package::`.
# - `hidden`: what it looks up only after giving it a value itself.
# - `updated`: the roots of what it hands to data.table to change by reference.
# - `bound`: what it assigns in its own scope, whole or in part.
# - `outer`: what it assigns with `<<-`.
# - `strings`: its literal strings.
read_code <- function(code) {
  fields <- c("names", "hidden", "updated", "bound", "outer", "strings")
  found <- structure(rep(list(character()), length(fields)), names = fields)
  note <- function(field, values) found[[field]][length(found[[field]]) + seq_along(values)] <<- values

  visit <- function(node) {
    if (is.symbol(node)) note("names", as.character(node))
    if (is.character(node)) note("strings", node)
    if (is.call(node)) visit_call(node, called_name(node))
  }
  visit_all <- function(nodes) for (position in seq_along(nodes)) visit(nodes[[position]])

  visit_call <- function(node, name) {
    note("names", paste0(name, "()"))
    if (name == "function") return(visit_function(node))
    if (name %in% c("::", ":::")) return(note("names", paste0(as.character(node[[2]]), "::")))
    if (name == "{") return(note("bound", visit_block(as.list(node)[-1L], NULL)))
    if (updates_in_place(node)) note("updated", c(root_name(node[[2]]), ANY_TABLE)[[1]])
    if (name %in% c("$", "@") && length(node) == 3L) return(visit(node[[2]]))
    if (name == "for") return(visit_loop(node))
    if (name %in% ASSIGNMENTS && length(node) > 2L) {
      note(if (name == "<<-") "outer" else "bound", root_name(node[[2]]))
      if (is.call(node[[2]])) note("names", paste0(called_name(node[[2]]), c("<-", "<-()")))
      if (!is.call(node[[2]]) && name != "%<>%") return(visit_all(as.list(node)[-(1:2)]))
    }
    visit_all(as.list(node))
  }
  visit_loop <- function(node) {
    visit(node[[3]])
    note("bound", c(as.character(node[[2]]), visit_hiding(node[[4]], as.character(node[[2]]))))
  }
  visit_function <- function(node) {
    before <- found
    visit_block(list(as.call(c(quote(list), unname(as.list(node[[2]])))), node[[3]]), names(node[[2]]))
    # A local that is changed by reference may be any table.
    if (length(found$updated) > length(before$updated)) note("names", ANY_TABLE)
    found$hidden <<- before$hidden
  }
  # These two give what the code binds.
  visit_block <- function(statements, locals) {
    bound <- NULL
    # Nothing else holds a table that the block has just made.
    fresh <- NULL
    for (position in seq_along(statements)) {
      inner <- visit_hiding(statements[[position]], locals, fresh)
      assignment <- split_assignment(statements[[position]])
      fresh <- c(setdiff(fresh, inner), if (assignment$is_new_table) assignment$names)
      bound <- c(bound, inner)
      locals <- c(locals, assignment$names)
    }
    bound
  }
  # A call passes over a local that is no function, so those stay.
  visit_hiding <- function(node, locals, fresh = NULL) {
    inside <- read_code(node)
    hidden <- intersect(inside$names, locals[!paste0(locals, "()") %in% inside$names])
    note("names", setdiff(inside$names, hidden))
    note("hidden", c(inside$hidden, hidden))
    note("updated", setdiff(inside$updated, fresh))
    note("outer", inside$outer)
    note("strings", inside$strings)
    inside$bound
  }

  visit(code)
  lapply(found, function(values) unique(values[nzchar(values)]))
}

# As in `table[, a := b]` and `setnames(table, ...)`.
updates_in_place <- function(call) {
  call_of <- function(node) if (is.call(node)) paste0(called_name(node), "()") else ""
  if (length(call) < 2L) return(FALSE)
  if (called_name(call) != "[") return(call_of(call) %in% IN_PLACE)
  any(vapply(as.list(call), call_of, "") %in% COLUMN_ASSIGNERS)
}

# `f` for `f(x)` and for `pkg::f(x)`.
called_name <- function(call) {
  head <- call[[1]]
  if (is.call(head) && length(head) == 3L && called_name(head) %in% c("::", ":::")) head <- head[[3]]
  if (is.symbol(head)) as.character(head) else ""
}

is_call_of <- function(node, names) {
  is.call(node) && called_name(node) %in% names
}

# `x` for `names(x$a)[1]`.
root_name <- function(target) {
  while (is.call(target) && length(target) > 1L) target <- target[[2]]
  if (is.symbol(target) || is.character(target)) as.character(target) else character()
}

# For `a <- b <- value`: the names, which are rebound for certain, and the value.
split_assignment <- function(statement) {
  names <- character()
  while (is.call(statement) && called_name(statement) %in% c("<-", "=") && length(statement) == 3L) {
    if (is.call(statement[[2]])) break
    names <- c(names, root_name(statement[[2]]))
    statement <- statement[[3]]
  }
  is_function <- length(names) > 0L && is_call_of(statement, "function")
  list(names = names, is_function = is_function, is_new_table = is_call_of(statement, TABLE_MAKERS))
}
