# Puts together what one top-level statement did: what was seen as it ran, and what its code says. The result is a
# list of entries for the report's `statements`.

include("observers/branches", "observers/connections", "observers/devices", "observers/doubts")
include("observers/listings", "observers/shared-state")

begin_entry <- function(statement) {
  recording$statement <- new.env()
  recording$began <- as.numeric(Sys.time())
  recording$state <- shared_state()
  begin_connections()
  begin_devices()
  begin_watch(statement)
  recording$on <- TRUE
}

end_entry <- function(statement, line, effects, random) {
  end_connections(effects)
  settle_resolved()
  drawing <- end_devices(effects)
  raise_doubts(effects)
  watched <- end_watch(statement, effects)
  parts <- c(list(effects, drawing, random, skipped_draws(effects$reached)), shared_effects(statement, effects, recording$state))
  gathered <- function(field) unique(unlist(lapply(parts, `[[`, field)))
  names <- sapply(c("uses", "defines", "changes"), gathered, simplify = FALSE)
  entry <- c(list(line = line, effects = names, watched = watched), accesses())
  touched <- c(entry$reads, entry$writes)
  entry$skipped <- c(skipped_writes(statement, effects$reached, touched), skipped_output(effects$reached, touched))
  # A replay needs the statement that attached a package, though no result rests on the data that it read.
  preparation <- list(line = line, effects = list(changes = "@settings", imports = "@packages"))
  c(list(entry), if (any(gathered("prepares"))) list(preparation))
}

accesses <- function() {
  native <- is_recorded("flags", "native") || length(recorded("unseen")) > 0L
  # Code that writes unseen may have changed what an earlier statement wrote.
  writes <- union(changed_since(recorded("aimed")), if (native) changed_since(recorded("writes", "cell")))
  remember_writes(writes)
  record("suspects", setdiff(recorded_keys("suspects"), recorded_keys("writes", "cell")), scope = "cell")
  read <- c(recorded_keys("reads"), recorded_keys("suspects"))
  appends <- setdiff(recorded_keys("appends"), read)
  doubts <- c(recorded_keys("unwatchable"), recorded_keys("unseen"))
  list(
    reads = unique(c(read, appends)),
    writes = writes,
    appends = appends,
    listings = unname(recorded("listings")),
    absent = recorded_keys("absent"),
    present = setdiff(recorded_keys("present"), read),
    variables = recorded_keys("inherited_variables"),
    unsetVariables = recorded_keys("unset_variables"),
    displays = as.integer(recorded_keys("displays")),
    native = native,
    unseen = if (length(doubts) > 0L) doubts[[1]],
    unwatchable = length(recorded("unwatchable")) > 0L
  )
}

remember_writes <- function(labels) {
  if (is.null(recording$cell$writes)) recording$cell$writes <- new.env()
  for (label in labels) {
    path <- recording$backups$targets[[label]]$path
    recording$cell$writes[[label]] <- list(path = path, signature = signature_of(path))
  }
}

# A `sink` ends with its cell, and its file is written then.
late_entry <- function(line) {
  if (!is_recorded("flags", "diverted")) return(NULL)
  writes <- changed_since(recorded("aimed"))
  remember_writes(writes)
  list(list(line = line, effects = list(uses = "@sink"), writes = writes))
}

# What is empty or false is left out.
as_report <- function(fields, scalars) {
  fields <- fields[lengths(fields) > 0L & !vapply(fields, isFALSE, NA)]
  is_array <- !names(fields) %in% scalars & !vapply(fields, is.list, NA)
  fields[is_array] <- lapply(fields[is_array], json_array)
  json_object(fields)
}

entry_report <- function(entry) {
  entry$effects <- as_report(entry$effects, NULL)
  as_report(entry, c("line", "native", "unseen", "unwatchable"))
}
