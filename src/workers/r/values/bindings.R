# Reads variables without running code: an active binding is not called, and a promise is not forced.

variable_names <- function() {
  names <- names(globalenv())
  names[names != ".Random.seed"]
}

# The value, or an object of the class "assay_unread" that says why there is none. NULL if there is no such name.
peek <- function(name, scope = globalenv()) {
  if (!nzchar(name) || !exists(name, scope, inherits = FALSE)) return(NULL)
  if (bindingIsActive(name, scope)) return(unread("active binding"))
  # Base R has no public way to meet a promise without forcing it. This is how it saves lazy-load databases.
  holder <- .Internal(getVarsFromFrame(name, scope, FALSE))
  # A list that still held the value would make R copy it at its next change.
  on.exit(holder[1L] <- list(NULL))
  if (identical(holder[[1L]], quote(expr = ))) return(unread("missing argument"))
  if (typeof(holder[[1L]]) == "promise" && is_pending(holder)) return(unread("promise"))
  get(name, scope, inherits = FALSE)
}

unread <- function(kind) {
  structure(kind, class = "assay_unread")
}

is_unread <- function(value) {
  identical(oldClass(value), "assay_unread")
}

# A promise keeps its environment until it is forced, and in serialized form one bit of its header says so.
is_pending <- function(holder) {
  header <- serialize(unname(holder), NULL, version = 2L, refhook = function(reference) "")[23:26]
  bitwAnd(readBin(header, "integer", endian = "big"), 0x400L) != 0L
}

# Where a value is in memory. Unlike the value itself, this keeps nothing alive.
address_of <- function(value) {
  .Internal(address(value))
}

binding_addresses <- function() {
  names <- variable_names()
  names <- names[!vapply(names, bindingIsActive, NA, globalenv())]
  holder <- .Internal(getVarsFromFrame(names, globalenv(), FALSE))
  on.exit(holder[] <- list(NULL))
  structure(lapply(seq_along(names), function(index) .Internal(address(holder[[index]]))), names = names)
}

# The names that are new, gone, or bound to another object. A change in place does not show here.
rebound_since <- function(before) {
  now <- binding_addresses()
  if (identical(now, before)) return(character())
  kept <- intersect(names(now), names(before))
  same <- as.logical(mapply(identical, now[kept], before[kept]))
  setdiff(c(names(now), names(before)), kept[same])
}
