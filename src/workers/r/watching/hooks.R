# Has a package's function tell what it returned, when the user's own code has called it.
#
# A wrapper would show in `match.call()`, `parent.frame()` and error messages. So one line is added to the function
# itself, and all that it does is to set an `on.exit`. No argument is evaluated sooner, or more often, than without it.

# Past these, a loop runs at full speed. The first is for each function in a statement, the second for each place.
WATCHED_CALLS <- 250L
INSPECTED_CALLS <- 20L

# A changed function is compiled anew, which for a long one takes more time than all its calls. Only these repay it.
CALLED_IN_LOOPS <- c("[.data.frame", "[.tbl_df", "factor", "mean.default")

watch_hooks <- new.env()
# Those that are in force. The added line finds them by name, so a function that is saved holds nothing of the worker.
open_hooks <- new.env()

# `handle(frame, value)` gets the function's frame as it stands at the end. `generic` is for an S3 method.
# With `by_anyone`, the calls that packages make are handled too.
watch_calls <- function(package, names, handle, generic = NULL, by_anyone = FALSE) {
  force(list(names, handle))
  patch <- function(...) for (name in names) try(add_hook(package, name, handle, generic, by_anyone), silent = TRUE)
  if (isNamespaceLoaded(package)) patch()
  setHook(packageEvent(package, "onLoad"), patch)
}

add_hook <- function(package, name, handle, generic, by_anyone) {
  home <- asNamespace(package)
  patched <- home[[name]]
  if (!is.function(patched)) return()
  id <- paste0(package, "::", name)
  hook <- bquote(.AutoloadEnv$.assay_hooks[[.(id)]])
  line <- bquote(if (!is.null(.(hook))) .(hook)(environment(), parent.frame()))
  code <- body(patched)
  statements <- if (is.call(code) && identical(code[[1L]], quote(`{`))) as.list(code)[-1L] else list(code)
  # Before the last statement, since an `on.exit` of the function's own would cancel an earlier one.
  statements <- append(statements, line, length(statements) - 1L)
  # R's compiler leaves alone a function that may call `browser`.
  body(patched) <- as.call(c(quote(`{`), if (!name %in% CALLED_IN_LOOPS) quote(if (FALSE) browser()), statements))

  watch_hooks[[id]] <- new_hook(id, generic %||% name, handle, by_anyone)
  if (!is.null(watched$statement)) open_hooks[[id]] <- watch_hooks[[id]]
  rebind(name, patched, home)
  attached <- paste0("package:", package)
  is_attached <- attached %in% search() && exists(name, attached, inherits = FALSE)
  if (is_attached) rebind(name, patched, as.environment(attached))
  if (!is.null(generic)) registerS3method(generic, substring(name, nchar(generic) + 2L), patched, home)
}

new_hook <- function(id, name, handle, by_anyone) {
  force(list(id, name, handle, by_anyone))
  finish <- function(frame, value) {
    if (!identical(value, open_hooks)) unobtrusively(handle(frame, value), id, name, frame)
  }
  function(frame, caller) {
    if (watched$busy) return()
    calls <- (watched$statement$calls[[id]] %||% 0L) + 1L
    watched$statement$calls[[id]] <- calls
    if (calls > WATCHED_CALLS) {
      open_hooks[[id]] <- NULL
      return(give_up_counting(id))
    }
    if (!by_anyone && !is_users(caller)) return()
    # After an error there is no value, and `open_hooks` stands for that.
    ending <- as.call(list(finish, frame, as.call(list(returnValue, open_hooks))))
    do.call(on.exit, list(ending, TRUE, FALSE), envir = frame)
  }
}

# Runs the watching's own code in the midst of a cell's. Nothing but an interrupt comes out: faults are kept for tests.
unobtrusively <- function(code, id, name, frame) {
  level <- compiler::enableJIT(0)
  watched$busy <- TRUE
  watched$call <- list(id = id, name = name, frame = frame)
  on.exit({
    watched$busy <- FALSE
    watched$call <- NULL
    compiler::enableJIT(level)
  })
  tryCatch(
    with_plain_options(suppressMessages(suppressWarnings(code))),
    error = function(error) watched$faults <- utils::head(c(watched$faults, paste0(id, ": ", error)), INSPECTED_CALLS)
  )
}

# These only pass on what their own caller asked for.
FORWARDERS <- list(
  base = c("lapply", "sapply", "vapply", "mapply", "Map", "Reduce"),
  utils = c("read.csv", "read.csv2", "read.delim", "read.delim2", "head.matrix", "tail.matrix")
)

# Whether this is where the code of a cell, or of a file that it sourced, is evaluated.
is_users <- function(scope) {
  home <- topenv(scope)
  if (identical(home, globalenv())) return(TRUE)
  names <- FORWARDERS[[environmentName(home)]]
  if (is.null(names)) return(FALSE)
  # The first, since an `eval` in that frame is on the stack under it too.
  number <- Position(function(frame) identical(frame, scope), sys.frames())
  if (is.na(number)) return(FALSE)
  running <- sys.function(number)
  for (name in names) if (identical(running, home[[name]])) return(is_users(caller_of(number)))
  FALSE
}

# The scope of a pipeline's step is no frame, and has no number.
caller_of <- function(number) {
  parent <- sys.parents()[[number]]
  if (parent < number) sys.frame(parent) else ask_frame(sys.frame(number), parent.frame)
}

# What `sys.call()` or the like gives in that frame.
ask_frame <- function(frame, question) {
  do.call(question, list(), envir = frame)
}
