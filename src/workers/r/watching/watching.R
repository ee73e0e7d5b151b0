# Watches what cells do to tables, for findings and counts of rows. docs/protocol.md describes the report.

watched <- new.env()
watched$busy <- FALSE

start_watching <- function() {
  include(paste0("watching/", c("hooks", "report", "wording", "steps", "joins", "readers", "omissions", "conversions")))
  include("watching/lookups", "watching/plain-values")
  assign(".assay_hooks", open_hooks, .AutoloadEnv)
  watched$enabled <- TRUE
  watch_steps()
  watch_joins()
  watch_readers()
  watch_omissions()
  watch_conversions()
  watch_means()
}

# Evaluates `code`, which runs the cell's current statement. The call stack is the same with the watching off.
watch_statement <- function(cell, code) {
  if (isTRUE(watched$enabled)) {
    place <- attr(cell$statements, "srcref")[[cell$current]]
    watched$statement <- list2env(list(cell = cell, place = place, calls = new.env(), sites = new.env()))
    list2env(as.list(watch_hooks), open_hooks)
    on.exit({
      rm(list = names(open_hooks), envir = open_hooks)
      watched$statement <- NULL
    })
    check_lookups(cell$statements[[cell$current]])
  }
  withCallingHandlers(code, warning = function(warning) if (!is.null(watched$statement)) notice_warning(warning))
}

# The `findings` and `rows` of the cell's result.
watching_report <- function(cell) {
  report <- list(findings = unname(cell$findings), rows = lapply(unname(cell$row_steps), `[[<-`, "id", NULL))
  report[lengths(report) > 0L]
}
