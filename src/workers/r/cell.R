# Runs one cell as the console would: statement by statement, printing each visible value.

include("conditions", "figures", "flow/effects", "new-tables", "saved-figures", "show", "values/bindings")

execute_cell <- function(cell_id, code, stopped) {
  session$cell_count <- session$cell_count + 1L
  session$last_cell_id <- cell_id
  cell <- new.env()
  cell$source <- srcfilecopy(sprintf("<cell %d>", session$cell_count), source_lines(code))
  cell$statements <- expression()
  # The statement that is running, and how many have run to their end.
  cell$current <- 0L
  cell$finished <- 0L
  before <- binding_addresses()

  for (observer in session$observers) observer$before_cell(cell_id)
  failure <- if (stopped) interruption(list()) else catch_failure(run_statements(cell))
  notes <- reset_output()
  rebound <- rebound_since(before)
  cell$effects <- with_plain_options(follow_cell(cell, rebound))
  observations <- with_plain_options(lapply(session$observers, observation_of, cell))

  result <- list(status = "ok", notes = json_array(notes), observations = json_object(observations))
  result <- c(result, for_model(c(rebound, all.names(cell$statements, unique = TRUE))))
  if (is.null(failure)) return(c(result, cell$shown))
  include("failure")
  utils::modifyList(result, with_plain_options(describe_failure(failure, cell)))
}

# An observer's fault must not cost the cell its result. Assay takes a missing observation for "unknown".
observation_of <- function(observer, cell) {
  tryCatch(observer$after_cell(cell), error = function(error) NULL)
}

# After the observers have reported, since what this reads is no input of the cell.
for_model <- function(names) {
  tables <- tryCatch(with_plain_options(describe_new_tables(names)), error = function(error) NULL)
  list(tables = json_array(tables), savedFigures = take_saved_figures())
}

source_lines <- function(code) {
  strsplit(gsub("\r\n?", "\n", code), "\n", fixed = TRUE)[[1]]
}

run_statements <- function(cell) {
  cell$statements <- parse(text = c(cell$source$lines, ""), srcfile = cell$source, encoding = "UTF-8")
  for (position in seq_along(cell$statements)) {
    cell$current <- position
    # `[` keeps the statement's place in the source, which `[[` would drop.
    outcome <- withVisible(evaluate(cell$statements[position]))
    cell$finished <- position
    if (outcome$visible && !updates_table(cell$statements[[position]])) {
      cell$shown <- show_value(outcome$value, trailing = position == length(cell$statements))
    }
    send_finished_figures()
  }
}

# The value of data.table's `table[, a := b]` is visible, and yet the console does not print it.
updates_table <- function(statement) {
  is_call_of <- function(node, name) is.call(node) && called_name(node) == name
  is_call_of(statement, "[") && any(vapply(as.list(statement), is_call_of, NA, ":="))
}

evaluate <- function(statement) {
  compiler::enableJIT(jit_level)
  on.exit(jit_level <<- compiler::enableJIT(0))
  eval(statement, globalenv())
}

# What R names as the call of a condition that a statement signals directly.
OWN_CALLS <- list(quote(eval(statement, globalenv())))

# Undoes what a cell left behind that would swallow the output of later cells. Gives the notes for the model.
reset_output <- function() {
  setTimeLimit()
  diverted <- sink.number() > 0L || sink.number("message") != 2L
  while (sink.number() > 0L) sink()
  sink(type = "message")
  unfinished <- tryCatch(finish_figures(), error = function(error) conditionMessage(error))
  devices <- names(grDevices::dev.list())
  c(
    if (diverted) "A sink() lasts only until its cell ends, so output is no longer diverted.",
    if (!is.null(unfinished)) paste("A figure could not be finished:", unfinished),
    if (length(devices) > 0L) {
      sprintf("A %s device is still open. Plots go there, and are not shown, until dev.off().", devices[[1]])
    }
  )
}
