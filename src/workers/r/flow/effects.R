# Which variables a cell used, defined and changed. It errs on the side of too many.

include("flow/knowledge", "flow/nature", "flow/reading", "values/bindings")

# For each variable that is not plain data: the `names` that using it may look up, the `outer` ones that it may
# assign, and whether it is a `reference` or an S3 `method`.
carried <- new.env()

# Runs after the cell, when the variables show what they hold. `rebound` are the names whose object is another.
follow_cell <- function(cell, rebound) {
  effects <- list2env(list(uses = NULL, defines = NULL, changes = NULL, assigned = NULL, reached = NULL))
  followed <- tryCatch(
    {
      for (position in seq_len(cell$current)) {
        follow_statement(cell$statements[[position]], finished = position <= cell$finished, effects)
      }
      for (name in setdiff(rebound, c(effects$defines, effects$changes))) carry(name, NULL, fresh = TRUE)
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
  reach <- if (!assignment$is_function) reach_of(code)
  changed <- setdiff(c(code$bound, reach$outer, reach$references), assignment$names)
  if (any(reach$names %in% IN_PLACE)) changed <- c(changed, Filter(function(name) is.list(peek(name)), reach$names))

  effects$uses <- union(effects$uses, setdiff(reach$names, effects$defines))
  effects$reached <- union(effects$reached, reach$names)
  effects$defines <- union(effects$defines, certain)
  effects$changes <- union(effects$changes, c(changed, setdiff(assignment$names, certain)))
  # Of a loop that failed, what it fills in place may be at the address that it always had.
  filled <- if (length(assignment$names) == 0L) intersect(code$bound, code$names)
  effects$assigned <- union(effects$assigned, c(certain, filled))

  for (name in certain) carry(name, code, fresh = TRUE)
  for (name in changed) carry(name, code, fresh = FALSE)
  link_references(c(certain, changed, reach$references))
}

# `do.call("f", ...)` names a function, and `glue("{x}")` any variable.
names_in_strings <- function(code) {
  if (length(code$strings) == 0L) return(NULL)
  if (!any(code$names %in% STRING_EVALUATORS)) return(intersect(code$strings, names(carried)))
  intersect(unlist(strsplit(valid_utf8(code$strings), "[^[:alnum:]._]+")), variable_names())
}

# What the code names, and what those variables carry in turn. Any code may dispatch to a method that a cell defined.
reach_of <- function(code) {
  names <- union(code$names, session$methods)
  repeat {
    records <- mget(intersect(names, names(carried)), carried)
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
carry <- function(name, code, fresh) {
  value <- peek(name)
  nature <- if (is_unread(value)) "code" else nature_of(value)
  if (nature == "data") return(remember_carried(name, NULL))
  earlier <- if (!fresh) carried[[name]]
  own <- if (typeof(value) == "closure" && identical(topenv(environment(value)), globalenv())) {
    read_code(call("function", formals(value), body(value)))
  }
  remember_carried(name, list(
    names = unique(c(earlier$names, code$names, own$names)),
    outer = unique(c(earlier$outer, code$outer, own$outer)),
    reference = nature == "reference",
    method = is.function(value) && is_method_name(name)
  ))
}

remember_carried <- function(name, record) {
  if (!is.null(record)) carried[[name]] <- record else if (!is.null(carried[[name]])) rm(list = name, envir = carried)
  session$methods <- c(setdiff(session$methods, name), if (isTRUE(record$method)) name)
}

# References that met in one statement may be one object from then on.
link_references <- function(names) {
  linked <- Filter(function(name) isTRUE(carried[[name]]$reference), unique(names))
  for (name in linked) carried[[name]]$names <- union(carried[[name]]$names, linked)
}

is_method_name <- function(name) {
  dots <- setdiff(gregexpr(".", name, fixed = TRUE)[[1]], c(-1L, 1L))
  length(dots) > 0L && any(vapply(substring(name, 1L, dots - 1L), exists, NA, globalenv()))
}
