# Reads code without running it.

ASSIGNMENTS <- c("<-", "=", "<<-", "%<>%")

# - `names`: all that the code may look up. A function that it calls is there twice, as `f` and as `f()`.
# - `bound`: what it assigns in its own scope, whole or in part.
# - `outer`: what it assigns with `<<-`.
# - `strings`: its literal strings.
read_code <- function(code) {
  found <- list(names = character(), bound = character(), outer = character(), strings = character())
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
    if (name %in% c("::", ":::")) return()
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
    locals <- names(node[[2]])
    body <- node[[3]]
    statements <- if (is.call(body) && called_name(body) == "{") as.list(body)[-1L] else list(body)
    for (statement in c(list(as.call(c(quote(`{`), as.list(node[[2]])))), statements)) {
      visit_hiding(statement, locals)
      locals <- c(locals, split_assignment(statement)$names)
    }
  }
  # Gives what the code binds. A call passes over a local that is no function, so those stay.
  visit_hiding <- function(node, locals) {
    inside <- read_code(node)
    note("names", setdiff(inside$names, locals[!paste0(locals, "()") %in% inside$names]))
    note("outer", inside$outer)
    note("strings", inside$strings)
    inside$bound
  }

  visit(code)
  lapply(found, function(values) unique(values[nzchar(values)]))
}

# `f` for `f(x)` and for `pkg::f(x)`.
called_name <- function(call) {
  head <- call[[1]]
  if (is.call(head) && length(head) == 3L && called_name(head) %in% c("::", ":::")) head <- head[[3]]
  if (is.symbol(head)) as.character(head) else ""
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
  list(names = names, is_function = length(names) > 0L && is.call(statement) && called_name(statement) == "function")
}
