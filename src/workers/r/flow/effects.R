# Which variables a cell used, defined and changed. It errs on the side of too many.

include("flow/categories", "flow/known-functions", "flow/syntax", "values/bindings")

# For each variable that is not plain data: the `names` that using it may look up, the `outer` ones that it may
# assign, and whether it is a `reference` or an S3 `method`.
dependencies <- new.env()

# Runs after the cell, when the variables show what they hold. `rebound` are the names whose object is another.
follow_cell <- function(cell, rebound) {
  effects <- list2env(list(uses = NULL, defines = NULL, changes = NULL, assigned = NULL, reached = NULL))
  followed <- tryCatch(
    {
      for (position in seq_len(cell$current)) {
        follow_statement(cell$statements[[position]], finished = position <= cell$finished, effects)
      }
      for (name in setdiff(rebound, c(effects$defines, effects$changes))) record_dependencies(name, NULL, fresh = TRUE)
      TRUE
    },
    # Code can be nested more deeply than R lets us recurse.
    error = function(error) FALSE
  )
  writes_anything <- !followed || any(effects$reached %in% NAMESPACE_WRITERS)
  changes <- union(effects$changes, setdiff(rebound, effects$defines))
  session$unsaved <- union(session$unsaved, c(effects$defines, changes, if (writes_anything) variable_names()))
  list(
    uses = intersect(effects$uses, c(variable_names(), rebound)),
    defines = effects$defines,
    changes = changes,
    assigned = union(effects$assigned, rebound),
    opaque = writes_anything || any(effects$reached %in% NAMESPACE_READERS),
    sets_options = any(effects$reached %in% SETTERS)
  )
}

follow_statement <- function(statement, finished, effects) {
  code <- read_code(statement)
  code$names <- c(code$names, names_in_strings(code))
  assignment <- split_assignment(statement)
  certain <- if (finished) assignment$names
  # Defining a function runs none of it.
  reach <- if (!assignment$is_function) reachable_from(code)
  changed <- setdiff(c(code$bound, reach$outer, reach$references), assignment$names)
  if (any(reach$names %in% IN_PLACE)) changed <- c(changed, Filter(function(name) is.list(peek(name)), reach$names))

  effects$uses <- union(effects$uses, setdiff(reach$names, effects$defines))
  effects$reached <- union(effects$reached, reach$names)
  effects$defines <- union(effects$defines, certain)
  effects$changes <- union(effects$changes, c(changed, setdiff(assignment$names, certain)))
  # Of a loop that failed, what it fills in place may be at the address that it always had.
  filled <- if (length(assignment$names) == 0L) intersect(code$bound, code$names)
  effects$assigned <- union(effects$assigned, c(certain, filled))

  for (name in certain) record_dependencies(name, code, fresh = TRUE)
  for (name in changed) record_dependencies(name, code, fresh = FALSE)
  link_references(c(certain, changed, reach$references))
}

# `do.call("f", ...)` names a function, and `glue("{x}")` any variable.
names_in_strings <- function(code) {
  if (length(code$strings) == 0L) return(NULL)
  if (!any(code$names %in% STRING_EVALUATORS)) return(intersect(code$strings, names(dependencies)))
  intersect(unlist(strsplit(valid_utf8(code$strings), "[^[:alnum:]._]+")), variable_names())
}

# What the code names, and what those variables depend on. Any code may dispatch to a method that a cell defined.
reachable_from <- function(code) {
  names <- union(code$names, session$methods)
  repeat {
    records <- mget(intersect(names, names(dependencies)), dependencies)
    more <- setdiff(unlist(lapply(records, `[[`, "names")), names)
    if (length(more) == 0L) break
    names <- c(names, more)
  }
  list(
    names = names,
    outer = c(code$outer, unlist(lapply(records, `[[`, "outer"), use.names = FALSE)),
    references = names(records)[vapply(records, `[[`, NA, "reference")]
  )
}

# `code` is the statement that assigned or changed the variable.
record_dependencies <- function(name, code, fresh) {
  value <- peek(name)
  category <- if (is_unread(value)) "code" else category_of(value)
  if (category == "data") return(set_dependencies(name, NULL))
  earlier <- if (!fresh) dependencies[[name]]
  own <- if (typeof(value) == "closure" && identical(topenv(environment(value)), globalenv())) {
    read_code(call("function", formals(value), body(value)))
  }
  set_dependencies(name, list(
    names = unique(c(earlier$names, code$names, own$names)),
    outer = unique(c(earlier$outer, code$outer, own$outer)),
    reference = category == "reference",
    method = is.function(value) && is_method_name(name)
  ))
}

set_dependencies <- function(name, record) {
  if (is.null(record) && !is.null(dependencies[[name]])) rm(list = name, envir = dependencies)
  if (!is.null(record)) dependencies[[name]] <- record
  session$methods <- c(setdiff(session$methods, name), if (isTRUE(record$method)) name)
}

# References that met in one statement may be one object from then on.
link_references <- function(names) {
  linked <- Filter(function(name) isTRUE(dependencies[[name]]$reference), unique(names))
  for (name in linked) dependencies[[name]]$names <- union(dependencies[[name]]$names, linked)
}

is_method_name <- function(name) {
  dots <- setdiff(gregexpr(".", name, fixed = TRUE)[[1]], c(-1L, 1L))
  length(dots) > 0L && any(vapply(substring(name, 1L, dots - 1L), exists, NA, globalenv()))
}
