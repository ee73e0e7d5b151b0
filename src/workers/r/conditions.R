# Turns everything that can end a cell early into a failure: a `status`, a `name`, a `message`, and the call `stack`.

# NULL when the code ran to its end.
catch_failure <- function(code) {
  stack <- list()
  remember_stack <- function(condition) stack <<- sys.calls()
  # Without a handler here, R exits on a condition that `stop` raises and that is not of the class "error".
  if (is.null(getOption("error"))) options(error = expression(NULL))
  withRestarts(
    tryCatch(
      {
        withCallingHandlers(
          allowInterrupts(code),
          warning = print_warning,
          error = remember_stack,
          interrupt = remember_stack
        )
        NULL
      },
      error = function(error) error_failure(error, stack),
      interrupt = function(interrupt) interruption(stack)
    ),
    assay_quit = function(stack) {
      list(status = "error", name = "quit", message = "quit() ends the cell; the kernel keeps running.", stack = stack)
    },
    abort = function() list(status = "error", name = "abort", message = "The cell jumped to R's top level.")
  )
}

# No `try` in the cell can catch this, just as none catches the real `quit`.
guard_quit <- function() {
  leave_cell <- function(frame) if (is_kernel_process()) invokeRestart("assay_quit", sys.calls())
  for (name in c("quit", "q")) run_before(name, leave_cell)
}

interruption <- function(stack) {
  list(status = "interrupted", name = "interrupt", message = "The cell was interrupted.", stack = stack)
}

error_failure <- function(error, stack) {
  list(status = "error", name = class(error)[[1]], message = message_of(error), call = call_of(error), stack = stack)
}

# The console would hold warnings back until the statement ends, and show only ten.
print_warning <- function(warning) {
  level <- getOption("warn", 0)
  if (level < 0 || level >= 2 || is.null(findRestart("muffleWarning"))) return()
  cat(headline("Warning", call_of(warning), message_of(warning)), "\n", sep = "", file = stderr())
  invokeRestart("muffleWarning")
}

headline <- function(label, call, message) {
  paste0(label, if (!is.null(call)) paste0(" in ", call), ": ", message)
}

message_of <- function(condition) {
  # From the global environment, the methods that cells have defined are found.
  asked <- as.call(list(conditionMessage, condition))
  text <- tryCatch(as.character(eval(asked, globalenv())), error = function(error) "(no message)")
  paste(valid_utf8(text), collapse = "\n")
}

call_of <- function(condition) {
  call <- if (is.list(condition)) .subset2(condition, "call")
  if (!is.call(call)) return(NULL)
  attributes(call) <- NULL
  if (any(vapply(OWN_CALLS, identical, NA, call))) NULL else shorten(deparse(call, 200L, nlines = 1L), 200L)
}
