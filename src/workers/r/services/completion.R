# Completion, hover and signature help. The contract is in docs/variables.md.

include("completion/candidates", "completion/cursor", "completion/lookup")

# Finding a package's value loads it from disk. Among more matches than this, each is taken for a function.
EXAMINED_MATCHES <- 200L

completion_complete <- function(params) {
  candidates <- candidates_at(read_cursor(params$before))
  items <- list()
  for (group in candidates$groups) {
    labels <- valid_utf8(as.character(group$labels))
    fitting <- nzchar(labels) & startsWith(tolower(labels), tolower(candidates$prefix))
    labels <- labels[which(fitting & (!startsWith(labels, ".") | nzchar(candidates$prefix)))]
    if (length(labels) > EXAMINED_MATCHES && !identical(group$find, peek)) group$kind <- group$kind %||% "function"
    labels <- utils::head(labels, params$limit - length(items))
    items <- c(items, lapply(labels, completion_item, group, isTRUE(candidates$as_code)))
  }
  list(prefix = candidates$prefix, items = items)
}

completion_item <- function(name, group, as_code) {
  value <- if (is.null(group$kind)) group$find(name)
  kind <- group$kind %||% if (is.function(value)) "function" else "variable"
  label <- if (as_code && kind != "keyword" && name != make.names(name)) encodeString(name, quote = "`") else name
  list(
    label = if (kind == "parameter") paste(label, "= ") else label,
    kind = kind,
    detail = if (kind == "variable") type_of(value) else ""
  )
}

completion_hover <- function(params) {
  cursor <- read_cursor(paste0(params$before, sub("(?s)[^\\p{L}\\p{N}._].*", "", params$after, perl = TRUE)))
  chain <- chain_ending(cursor$before)
  value <- if (!cursor$in_comment && is.null(cursor$string)) resolve(chain)
  if (is.null(value)) return(NULL)
  if (is.function(value)) {
    title <- sprintf("%s(%s)", chain, paste(parameters_of(value), collapse = ", "))
    return(list(title = title, text = documentation_of(chain, value)))
  }
  shape <- if (!is.null(shape_of(value))) sprintf(" (%s)", paste(sprintf("%.0f", shape_of(value) + 0), collapse = ", "))
  list(title = paste0(chain, ": ", type_of(value), shape), text = preview(value))
}

completion_signature <- function(params) {
  cursor <- read_cursor(params$before)
  call <- Find(function(bracket) bracket$mark == "(" && nzchar(bracket$owner), cursor$brackets)
  value <- if (!is.null(call) && !cursor$in_comment) resolve(call$owner)
  if (!is.function(value)) return(NULL)
  parameters <- parameters_of(value)
  list(
    name = call$owner,
    parameters = json_array(parameters),
    active = active_parameter(sub(" = .*", "", parameters), call) - 1L,
    documentation = documentation_of(call$owner, value)
  )
}

# NA where none fits.
active_parameter <- function(names, call) {
  dots <- match("...", names)
  keyword <- regmatches(call$argument, regexec("^\\s*([[:alnum:]._]+)\\s*=([^=]|$)", call$argument))[[1]][2]
  position <- if (is.na(keyword)) min(call$commas + 1L, dots, na.rm = TRUE) else match(keyword, names, nomatch = dots)
  if (isTRUE(position <= length(names))) position else NA
}
