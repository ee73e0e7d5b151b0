# Lookups that leave rows empty: `sizes[birds$island]` in a named vector, and `states$income[match(a, b)]`.

# The code within these may not run, or may see other variables than the cell's.
OTHER_SCOPES <- c(
  "function", "if", "for", "while", "repeat", "{", "~", "quote", "with", "within", "local", "subset", "transform",
  "mutate", "filter", "summarise", "%>%"
)

# Before the statement runs, since it may replace the keys by what it looks up.
check_lookups <- function(statement) {
  if (!"[" %in% all.names(statement)) return()
  unobtrusively(id = "lookup", name = "match", frame = environment(), {
    lookups <- lookups_in(statement)
    if (length(lookups) > 0L && !expects_gaps()) for (code in lookups) check_lookup(code)
  })
}

lookups_in <- function(code) {
  if (!is.call(code) || called_name(code) %in% OTHER_SCOPES) return(list())
  # To assign to a name that a vector lacks is to add it.
  if (called_name(code) %in% c("<-", "=", "<<-")) return(lookups_in(code[[3L]]))
  inner <- do.call(c, lapply(Filter(is.call, as.list(code)), lookups_in), quote = TRUE)
  c(if (called_name(code) == "[" && length(code) >= 3L) list(code), inner)
}

check_lookup <- function(code) {
  value_of <- function(code) plain_value_or_null(code, globalenv())
  # In a list, since it may be the empty argument of `table[, columns]`.
  index <- as.list(code)[3L]
  if (is_call_of(index[[1L]], "match") && length(index[[1L]]) == 3L && is.null(names(index[[1L]]))) {
    known <- value_of(index[[1L]][[3L]])
    index <- as.list(index[[1L]])[2L]
  } else {
    table <- if (length(code) == 3L && is.symbol(code[[2L]])) value_of(code[[2L]])
    known <- if (is.atomic(table) && !is.object(table)) names(table)
  }
  if (length(known) == 0L || !is.atomic(known) || identical(index[[1L]], quote(expr = ))) return()
  keys <- value_of(index[[1L]])
  # A factor or a number chooses by position.
  if (length(keys) < 2L || !is.atomic(keys) || (!is.character(keys) && !is_call_of(code[[3L]], "match"))) return()
  lost <- which(!keys %in% known)
  lost <- lost[!means_missing(keys[lost])]
  if (length(lost) == 0L) return()
  name <- column_named_in(index[[1L]])
  difference <- key_difference(list(keys), lost, list(known))
  add_finding(
    "join-unmatched", c("lookup", name),
    "The lookup of ", as_names(name), " left ", share_of(length(lost), length(keys), "row"),
    " empty, having no entry for keys ", such_as(keys[lost]),
    if (!is.null(difference)) paste("; some differ from an entry only by", difference)
  )
}
