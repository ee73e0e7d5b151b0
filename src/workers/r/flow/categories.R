WALKED_NODES <- 20000L

# - "data" changes only by assignment or by data.table's functions, and depends on no other variable.
# - "code", such as a function, a formula or a plot, looks variables up when it is used.
# - "reference", such as an environment or a connection, can also be changed by whatever gets hold of it.
category_of <- function(value) {
  if (is.atomic(value) && is.null(attributes(value))) return("data")
  if (inherits(value, "ggplot")) return("code")
  nodes <- nodes_of(value)
  if (is.null(nodes)) return("reference")
  live <- nodes[!vapply(nodes, function(node) is.atomic(node) || is.list(node) || is.null(node), NA)]
  live <- without(live, dispensable_pointers(nodes))
  if (length(live) == 0L) "data" else if (any(vapply(live, is_reference, NA))) "reference" else "code"
}

# The value with all its items and attributes, at any depth, but nothing from inside an environment. NULL if too many.
nodes_of <- function(value) {
  nodes <- list()
  level <- list(value)
  while (length(level) > 0L) {
    nodes <- c(nodes, level)
    inner <- c(lapply(level[vapply(level, is.list, NA)], unclass), lapply(level, attributes))
    if (length(nodes) + sum(lengths(inner)) > WALKED_NODES) return(NULL)
    level <- unlist(inner, recursive = FALSE, use.names = FALSE)
  }
  nodes
}

# A data frame is whole without the pointers that readr and data.table hang on it.
dispensable_pointers <- function(nodes) {
  frames <- nodes[vapply(nodes, inherits, NA, "data.frame")]
  pointers_in(lapply(frames, function(frame) attributes(frame)[c("problems", ".internal.selfref")]))
}

# One pointer may hold another, which only serializing reveals.
pointers_in <- function(value) {
  pointers <- list()
  serialize(value, NULL, refhook = function(reference) {
    if (typeof(reference) == "externalptr") pointers <<- c(pointers, reference)
    NULL
  })
  pointers
}

without <- function(nodes, unwanted) {
  for (one in unique(unwanted)) nodes <- nodes[!vapply(nodes, identical, NA, one)]
  nodes
}

is_reference <- function(node) {
  switch(typeof(node),
    closure = is_reference(environment(node)),
    environment = !inherits(node, "srcfile") && !identical(topenv(node), node) && !identical(node, emptyenv()),
    externalptr = ,
    weakref = TRUE,
    FALSE
  )
}
