# Finds what a name or a chain of fields stands for, without calling anything of the user's.

include("values/description")

# NULL where it cannot be told.
resolve <- function(chain) {
  tryCatch(resolve_node(str2lang(chain)), error = function(error) NULL)
}

resolve_node <- function(node) {
  if (is.symbol(node)) return(look_up(as.character(node)))
  step <- if (is.numeric(node[[3]])) node[[3]] else as.character(node[[3]])
  if (as.character(node[[1]]) %in% c("::", ":::")) {
    package <- as.character(node[[2]])
    return(if (isNamespaceLoaded(package)) getExportedValue(package, step))
  }
  owner <- resolve_node(node[[2]])
  if (typeof(owner) == "environment") return(peek(step, as.environment(owner)))
  if (is.list(owner)) .subset2(owner, step) else slots_of(owner)[[step]]
}

# A package's own promises only load its code, so those are forced.
look_up <- function(name) {
  for (place in search()) {
    scope <- as.environment(place)
    if (!exists(name, scope, inherits = FALSE)) next
    return(if (startsWith(place, "package:")) get(name, scope) else peek(name, scope))
  }
  NULL
}

member_names <- function(value) {
  if (typeof(value) == "environment") return(field_names(value))
  if (typeof(value) %in% c("S4", "object")) names(slots_of(value)) else attr(value, "names", exact = TRUE)
}

# Each as it is written, such as `sep = " "`.
parameters_of <- function(value) {
  parameters <- formals(args(value) %||% function() NULL)
  defaults <- vapply(parameters, function(default) shorten(deparse(default, 60L, nlines = 1L), 40L), "")
  sub(" = $", "", sprintf("%s = %s", names(parameters), defaults))
}

# The title and the description of its help page.
documentation_of <- function(chain, value) {
  home <- environment(value) %||% asNamespace("base")
  if (!isNamespace(home)) return("")
  tryCatch(
    {
      found <- do.call(utils::help, list(sub(".*::", "", chain), unname(getNamespaceName(home))))
      page <- utils:::.getHelpFile(found[[1]])
      sections <- page[vapply(page, attr, "", "Rd_tag") %in% c("\\title", "\\description")]
      texts <- vapply(sections, function(section) paste(unlist(section), collapse = ""), "")
      shorten(paste(trimws(gsub("\\s+", " ", texts)), collapse = "\n\n"), 4000L)
    },
    error = function(error) ""
  )
}
