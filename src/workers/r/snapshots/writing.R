# Decides which variables go into which file. Each has its own, but those that hold environments may share them, and
# so are `linked` in one.

include("values/description")

# Gives all `parts` by file, with those of `kept` that could stay, and by name the `reasons` for what is in none.
write_variables <- function(names, kept, folder, limit_bytes) {
  parts <- kept
  reasons <- character()
  pending <- setdiff(names, unlist(lapply(kept, `[[`, "names")))
  packages <- intersect(attached_packages(), names)
  if (any(packages %in% pending)) {
    parts <- Filter(function(part) !any(part$names %in% packages), parts)
    parts <- with_part(parts, write_part(packages, folder))
  }

  # The smallest go first, so that one large value cannot crowd out many small ones.
  sizes <- sort(vapply(setdiff(pending, packages), function(name) size_of(peek(name)) %||% 0, 0))
  room_bytes <- limit_bytes - sum(vapply(parts, `[[`, 0, "bytes"))
  for (name in names(sizes)) {
    outcome <- if (sizes[[name]] > room_bytes) too_large(limit_bytes) else write_alone(name, folder)
    if (is.list(outcome) && outcome$bytes > room_bytes) outcome <- too_large(limit_bytes)
    if (is.character(outcome)) {
      reasons[[name]] <- outcome
    } else {
      parts <- with_part(parts, outcome)
      room_bytes <- room_bytes - outcome$bytes
    }
  }

  linked <- Filter(function(part) part$linked, parts)
  if (!all(names(linked) %in% names(kept))) {
    together <- write_part(unlist(lapply(linked, `[[`, "names"), use.names = FALSE), folder, linked = TRUE)
    parts <- with_part(parts[setdiff(names(parts), names(linked))], together)
  }
  list(parts = parts, reasons = reasons)
}

with_part <- function(parts, part) {
  replace(parts, part$file, list(part[c("file", "names", "bytes", "linked")]))
}

# The part, or the reason why there can be none.
write_alone <- function(name, folder) {
  value <- peek(name)
  if (is_unread(value)) return(sprintf("Saving this %s would run its code.", type_of(value)))
  part <- write_part(name, folder)
  types <- vapply(part$references, typeof, "")
  if (holds_live_pointer(value, part$references[types == "externalptr"])) {
    return(sprintf("It holds a connection or another pointer into this process (class %s).", type_of(value)))
  }
  part$linked <- any(types == "environment") || (inherits(value, "data.table") && has_alias(value))
  part
}

holds_live_pointer <- function(value, pointers) {
  if (length(pointers) == 0L) return(FALSE)
  # The null pointer, and the one that marks the definition of each S4 class.
  empty <- c(methods::new("externalptr"), methods:::.newExternalptr())
  length(without(pointers, c(empty, dispensable_pointers(nodes_of(value))))) > 0L
}

has_alias <- function(value) {
  sum(vapply(binding_addresses(), identical, NA, address_of(value))) > 1L
}

too_large <- function(limit_bytes) {
  sprintf("It is too large: the limit is %s MiB for all variables together.", with_commas(limit_bytes / 2^20))
}
