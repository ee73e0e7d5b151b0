# Tells Assay what each cell did to variables, and which files it read. Assay finds the files that it wrote.

include("observers/file-access", "observers/installed")

provenance_observer <- function() {
  files <- watch_files()
  new_packages <- watch_installed()
  before <- NULL
  list(
    before_cell = function(cell_id) {
      before <<- hidden_state()
      files$start(cell_id)
    },
    after_cell = function(cell) {
      after <- hidden_state()
      session$cell_span <- c(before$time, after$time)
      report <- files$stop()
      # A first cell that shows no sign of making an artifact does not wait for the list.
      if (session$cell_count > 1L || !is.null(report$before) || !is.null(session$display_count)) {
        report$installed <- new_packages()
      }
      c(report, list(native = TRUE, effects = reported_effects(cell, before, after)))
    }
  )
}

hidden_state <- function() {
  list(
    time = as.numeric(Sys.time()),
    random = globalenv()$.Random.seed,
    settings = list(search(), getwd()),
    device_open = !is.null(grDevices::dev.list())
  )
}

# Names that start with `@` stand for state outside the variables.
reported_effects <- function(cell, before, after) {
  effects <- cell$effects
  advanced <- c(
    if (!identical(before$random, after$random)) "@random",
    if (before$device_open || after$device_open) "@device"
  )
  settings <- if (effects$sets_options || !identical(before$settings, after$settings)) "@settings"
  list(
    uses = json_array(c(effects$uses, advanced)),
    defines = json_array(effects$defines),
    changes = json_array(c(effects$changes, advanced, settings)),
    opaque = effects$opaque,
    lines = json_array(vapply(attr(cell$statements, "srcref"), `[[`, 0L, 1L))
  )
}
