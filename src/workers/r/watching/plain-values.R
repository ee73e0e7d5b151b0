# Works out a part of the user's code a second time, for what R does in primitives, which cannot be watched.

WITHOUT_EFFECTS <- c(
  "[[", "[", "(", "c", "as.character", "format", "gsub", "sub", "substr", "tolower", "toupper", "trimws", "unlist"
)
# The methods of any other class may be the user's own, which must not run twice.
PLAIN_CLASSES <- c("data.frame", "tbl_df", "tbl", "spec_tbl_df", "grouped_df", "data.table", "factor", "ordered")

plain_value_or_null <- function(code, scope) {
  tryCatch(plain_value(code, scope), error = function(error) NULL)
}

# The value of code that has no effects. Any other code is an error, and is not run.
plain_value <- function(code, scope) {
  if (is.symbol(code)) return(plain_variable(as.character(code), scope))
  if (!is.call(code)) return(code)
  name <- called_name(code)
  if (name == "$") return(.subset2(plain_value(code[[2L]], scope), as.character(code[[3L]])))
  stopifnot(name %in% WITHOUT_EFFECTS)
  arguments <- lapply(as.list(code)[-1L], plain_value, scope)
  stopifnot(unlist(lapply(arguments, oldClass)) %in% PLAIN_CLASSES)
  do.call(baseenv()[[name]], arguments, quote = TRUE)
}

plain_variable <- function(name, scope) {
  # As in `table[, "column"]`.
  if (!nzchar(name)) return(TRUE)
  while (!exists(name, scope, inherits = FALSE)) scope <- parent.env(scope)
  value <- peek(name, scope)
  stopifnot(!is_unread(value), !is.environment(value))
  value
}
