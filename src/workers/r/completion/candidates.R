# What may be typed at the cursor.

KEYWORDS <- c("else", "FALSE", "in", "Inf", "NA", "NaN", "NULL", "TRUE")
CONTEXT_NAMES <- 200L

# The `prefix` that an item replaces, and `groups` of `labels` with a `kind` or a way to `find` the value of each.
candidates_at <- function(cursor) {
  if (cursor$in_comment) return(list(prefix = "", groups = list()))
  if (!is.null(cursor$string)) {
    return(list(prefix = substring(cursor$string, 2L), groups = list(keys_in_string(cursor), columns_in_reach(cursor))))
  }
  prefix <- ending(cursor$before, "[\\p{L}\\p{N}._]*")
  start <- substr(cursor$before, 1L, nchar(cursor$before) - nchar(prefix))
  operator <- ending(start, "\\$|@|:::?")
  owner <- chain_ending(substr(start, 1L, nchar(start) - nchar(operator)))
  groups <- if (startsWith(operator, ":")) {
    list(exports_of(owner))
  } else if (nzchar(operator)) {
    list(members_of(resolve(owner)))
  } else {
    c(list(parameters_at(cursor, prefix), columns_in_reach(cursor)), names_in_scope())
  }
  list(prefix = prefix, groups = groups, as_code = TRUE)
}

members_of <- function(value) {
  list(labels = member_names(value), kind = if (is.data.frame(value)) "column" else "field")
}

exports_of <- function(package) {
  if (!nzchar(package) || !isNamespaceLoaded(package)) return(NULL)
  list(labels = sort(getNamespaceExports(package)), find = function(name) getExportedValue(package, name))
}

keys_in_string <- function(cursor) {
  subscripts <- Filter(function(bracket) bracket$mark == "[" && nzchar(bracket$owner), utils::head(cursor$brackets, 2L))
  value <- if (length(subscripts) > 0L) resolve(subscripts[[1]]$owner)
  if (!is.data.frame(value)) list(labels = member_names(value), kind = "key")
}

# Inside `filter(df, `, `df[` or `df |> mutate(`, a name is likely a column of the data frame that was last named.
columns_in_reach <- function(cursor) {
  if (length(cursor$brackets) == 0L) return(NULL)
  statement <- sub("(?s).*[^\\s,(+>%]\\h*\\n", "", cursor$before, perl = TRUE)
  names <- regmatches(statement, gregexpr(NAME_PATTERN, statement, perl = TRUE))[[1]]
  frame <- Find(is.data.frame, lapply(intersect(utils::head(rev(names), CONTEXT_NAMES), variable_names()), peek))
  if (!is.null(frame)) members_of(frame)
}

parameters_at <- function(cursor, prefix) {
  call <- if (length(cursor$brackets) > 0L) cursor$brackets[[1]]
  value <- if (identical(call$mark, "(") && trimws(call$argument) == prefix) resolve(call$owner)
  if (!is.function(value)) return(NULL)
  list(labels = setdiff(sub(" = .*", "", parameters_of(value)), "..."), kind = "parameter")
}

names_in_scope <- function() {
  attached <- unlist(lapply(search()[-1L], ls))
  list(
    list(labels = sort(variable_names()), find = peek),
    list(labels = sort(setdiff(attached[attached == make.names(attached)], variable_names())), find = look_up),
    list(labels = KEYWORDS, kind = "keyword")
  )
}
