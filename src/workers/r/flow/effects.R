# Which variables a statement used, defined and changed. It errs on the side of too many.

include("flow/categories", "flow/in-place", "flow/known-functions", "flow/scripts", "flow/syntax", "values/bindings")

# For each variable that is not plain data: the `names` that using it may look up, the `outer` ones that it may
# assign, and whether it is a `reference` or an S3 `method`.
dependencies <- new.env()

# Runs after a statement, when the variables show what they hold. `rebound` are the names whose object is another, and
# `implied` those that it used without naming them. Of the result, `assigned` is for the report of a failure, and
# `reached` has all the names in the code that may have run.
follow_statement <- function(statement, finished, rebound, implied = NULL) {
  effects <- list2env(list(uses = NULL, defines = NULL, changes = NULL, assigned = NULL, reached = NULL))
  scripts <- take_scripts()
  followed <- tryCatch(
    {
      follow_code(statement, function(name) finished, effects, implied)
      for (part in unlist(scripts)) follow_code(part, function(name) finished && name %in% rebound, effects)
      for (name in setdiff(rebound, c(effects$defines, effects$changes))) record_dependencies(name, NULL, fresh = TRUE)
      # It may go on to call what a script has defined.
      if (length(scripts) > 0L && !is_call_of(statement, "source")) follow_code(statement, isTRUE, effects)
      !any(vapply(scripts, is.null, NA))
    },
    # Code can be nested more deeply than R lets us recurse.
    error = function(error) FALSE
  )
  variables <- variable_names()
  evaluates <- !followed || any(effects$reached %in% EVALUATORS)
  if (evaluates || any(effects$reached %in% NAMESPACE_READERS)) {
    reach <- reachable_from(list(names = variables))
    calls <- evaluates || any(effects$reached %in% setdiff(NAMESPACE_READERS, calls_of("exists ls objects")))
    effects$uses <- union(effects$uses, variables)
    if (calls) effects$reached <- union(effects$reached, reach$names)
    if (calls) effects$changes <- union(effects$changes, c(reach$references, changed_in_place(NULL, effects$reached)))
  }
  uses <- intersect(effects$uses, c(variables, rebound, implied))
  # Whatever route gave it another object, a name that was not looked at owes nothing to the old one.
  defines <- union(effects$defines, if (finished && !evaluates) setdiff(rebound, uses))
  changes <- setdiff(c(effects$changes, rebound, if (evaluates) variables), defines)
  rewrites <- any(effects$reached %in% NAMESPACE_WRITERS)
  session$unsaved <- union(session$unsaved, c(defines, changes, if (rewrites) variables))
  list(
    uses = uses,
    defines = defines,
    changes = changes,
    assigned = union(effects$assigned, rebound),
    reached = effects$reached,
    followed = followed
  )
}

# Adds a statement, of a cell or of a script, to `effects`. `was_bound` says whether an assignment to a name took place.
follow_code <- function(statement, was_bound, effects, implied = NULL) {
  code <- read_code(statement)
  code$names <- c(code$names, implied_names(code), implied)
  assignment <- split_assignment(statement)
  certain <- Filter(was_bound, assignment$names)
  # Defining a function runs none of it.
  reach <- if (!assignment$is_function) reachable_from(code)
  in_place <- changed_in_place(code, reach$names)
  changed <- setdiff(c(code$bound, reach$outer, reach$references, in_place), assignment$names)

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

# `do.call("f", ...)` names a function, `glue("{x}")` any variable, and data.table's `..x` the variable `x`.
implied_names <- function(code) {
  c(substring(code$names[startsWith(code$names, "..")], 3L), names_in_strings(code))
}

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
  if (!is.null(own)) own$names <- c(own$names, implied_names(own))
  set_dependencies(name, list(
    names = unique(c(earlier$names, code$names, code$hidden, own$names)),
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
