# Tells Assay what each cell did to files and to variables, statement by statement. Assay does the hashing.

include("observers/installed", "observers/startup", "observers/statements")

provenance_observer <- function() {
  session$temporary <- as_prefixes(tempdir())
  startup_entries <- watch_startup()
  observe_readers()
  observe_listings()
  observe_writers()
  observe_connections()
  observe_devices()
  observe_shared_state()
  new_packages <- watch_installed()
  entries <- list()
  running <- NULL
  # The figures that were shown since the last statement ended, and how many displays the cell has had.
  shown <- list()
  display_count <- 0L

  # A figure depends on what drew it, whichever statement shows it.
  add_figures <- function() {
    entries <<- c(entries, lapply(shown, c, line = running$line))
    shown <<- list()
  }

  list(
    before_cell = function(cell_id) {
      start_recording(cell_id)
      entries <<- if (session$cell_count == 1L) startup_entries()
      shown <<- list()
      display_count <<- 0L
    },
    before_statement = function(statement, line) {
      running <<- list(statement = statement, line = line)
      begin_entry(statement)
    },
    on_display = function(figure) {
      if (is.null(figure)) record("displays", as.character(display_count))
      if (!is.null(figure)) shown <<- c(shown, list(list(effects = list(uses = figure), displays = display_count)))
      display_count <<- display_count + 1L
    },
    implied_names = function() {
      recording$on <- FALSE
      collect_from_forks()
      implied_by_plot()
    },
    after_statement = function(effects, random) {
      entries <<- c(entries, end_entry(running$statement, running$line, effects, random))
      add_figures()
    },
    after_cell = function(cell) {
      add_figures()
      late <- if (length(entries) > 0L) late_entry(running$line)
      session$cell_span <- c(recording$started, as.numeric(Sys.time()))
      report <- cell_report(c(entries, late), vapply(attr(cell$statements, "srcref"), `[[`, 0L, 1L))
      # A first cell that shows no sign of making an artifact does not wait for the list.
      if (session$cell_count > 1L || !is.null(report$before) || !is.null(report$native) || display_count > 0L) {
        report$installed <- new_packages()
      }
      report$chance <- reported_chance(cell)
      report
    }
  )
}

cell_report <- function(entries, lines) {
  before <- changed_files(recording$backups)
  changed <- intersect(names(before), recorded_keys("writes", "cell"))
  exists <- file.exists(vapply(recorded("targets", "cell")[changed], `[[`, "", "path"))
  opened <- recorded("opened", "cell")
  # Windows keeps no time of the last change, so there the files are not described.
  is_windows <- .Platform$OS.type == "windows"
  fields <- list(
    statements = lapply(entries, entry_report),
    reads = names(opened),
    opened = if (!is_windows) lapply(opened, function(signature) json_array(signature * c(1, 1000, 1000))),
    unsignedSinceMs = if (is_windows) recording$started * 1000,
    writes = changed[exists],
    deletes = changed[!exists],
    suspects = recorded_keys("suspects", "cell"),
    folders = recorded_keys("folders", "cell"),
    made = recorded_keys("made", "cell"),
    before = before,
    native = any(vapply(entries, function(entry) isTRUE(entry$native), NA))
  )
  flags <- recorded("flags", "cell")
  effects <- as_report(c(effects_of_cell(entries), list(lines = lines)), NULL)
  c(list(effects = effects), as_report(c(fields, flags), c("native", "unsignedSinceMs", names(flags))))
}

effects_of_cell <- function(entries) {
  whole <- list()
  for (effects in lapply(entries, `[[`, "effects")) {
    whole$uses <- union(whole$uses, setdiff(effects$uses, whole$defines))
    whole$defines <- union(whole$defines, effects$defines)
    whole$changes <- union(whole$changes, effects$changes)
  }
  whole
}
