# Runs one cell as the console would: statement by statement, printing each visible value.

include("conditions", "draws", "figures", "flow/effects", "new-tables", "saved-figures", "show", "values/bindings")
include("watching/watching")

execute_cell <- function(cell_id, code, seed, may_fail, stopped) {
  session$cell_count <- session$cell_count + 1L
  session$last_cell_id <- cell_id
  cell <- new.env()
  cell$source <- srcfilecopy(sprintf("<cell %d>", session$cell_count), source_lines(code))
  cell$statements <- expression()
  # The statement that is running.
  cell$current <- 0L
  cell$seed <- seed
  cell$may_fail <- may_fail

  session$observer_failed <- FALSE
  tell_observers("before_cell", cell_id)
  failure <- if (stopped) interruption(list()) else catch_failure(run_statements(cell))
  setTimeLimit()
  end_statement(cell)
  notes <- reset_output()
  observations <- tell_observers("after_cell", cell)
  if (session$observer_failed) observations <- list()

  result <- list(status = "ok", notes = json_array(notes), observations = json_object(observations))
  result <- c(result, watching_report(cell), for_model(c(cell$assigned, all.names(cell$statements, unique = TRUE))))
  result$passedOver <- cell$passed_over
  if (is.null(failure)) return(c(result, cell$shown))
  include("failure")
  utils::modifyList(result, with_plain_options(describe_failure(failure, cell)))
}

# An observer's fault must not cost the cell its result. Assay takes a missing observation for "unknown".
tell_observers <- function(event, ...) {
  with_plain_options(lapply(session$observers, function(observer) {
    tryCatch(suppressWarnings(observer[[event]](...)), error = function(error) {
      session$observer_failed <- TRUE
      NULL
    })
  }))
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
    suspendInterrupts(begin_statement(cell, position))
    line <- attr(cell$statements, "srcref")[[position]][[1]]
    if (line %in% cell$may_fail) {
      tryCatch(run_statement(cell, position), error = function(error) pass_over(cell, line, error))
    } else {
      run_statement(cell, position)
    }
    send_finished_figures()
    suspendInterrupts(end_statement(cell))
  }
}

run_statement <- function(cell, position) {
  # `[` keeps the statement's place in the source, which `[[` would drop.
  outcome <- watch_statement(cell, withVisible(evaluate(cell$statements[position])))
  cell$evaluated <- TRUE
  if (outcome$visible && !updates_table(cell$statements[[position]])) {
    cell$shown <- show_value(outcome$value, trailing = position == length(cell$statements))
  }
}

# A replay goes on after a statement that its result does not rest on.
pass_over <- function(cell, line, error) {
  cell$passed_over <- c(cell$passed_over, list(list(line = line, error = shorten(message_of(error), 300L))))
}

begin_statement <- function(cell, position) {
  cell$current <- position
  cell$evaluated <- FALSE
  cell$addresses <- binding_addresses()
  begin_draws(cell, position)
  tell_observers("before_statement", cell$statements[[position]], attr(cell$statements, "srcref")[[position]][[1]])
}

# Does nothing unless a statement has begun.
end_statement <- function(cell) {
  if (is.null(cell$addresses)) return()
  rebound <- rebound_since(cell$addresses)
  cell$addresses <- NULL
  random <- end_draws(cell)
  implied <- unlist(tell_observers("implied_names"), use.names = FALSE)
  effects <- with_plain_options(follow_statement(cell$statements[[cell$current]], cell$evaluated, rebound, implied))
  cell$assigned <- union(cell$assigned, effects$assigned)
  tell_observers("after_statement", effects, random)
}

# The value of data.table's `table[, a := b]` is visible, and yet the console does not print it.
updates_table <- function(statement) {
  is_call_of(statement, "[") && updates_in_place(statement)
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
