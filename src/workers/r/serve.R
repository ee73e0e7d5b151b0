# Answers Assay's requests, one at a time. Interrupts are suspended, except where a request allows them.

include("session", "channel", "cell", "host")

SERVICES <- c("checkpoints", "completion", "inspection", "provenance", "tables")

serve <- function(inbox, outbox) {
  use_utf8()
  session$inbox <- inbox
  session$outbox <- outbox
  repeat {
    request <- receive()
    if (!is.null(request$method) && !is.null(request$id)) send(c(list(id = request$id), answer(request)))
  }
}

answer <- function(request) {
  failure <- function(text) list(error = list(code = -32000, message = text))
  tryCatch(
    list(result = dispatch(request$method, request$params, was_stopped(request$id))),
    error = function(error) failure(conditionMessage(error)),
    interrupt = function(interrupt) failure("The request was interrupted.")
  )
}

dispatch <- function(method, params, stopped) {
  force(stopped)
  if (method == "execute") return(execute_cell(params$cellId, params$code, params$seed, unlist(params$mayFail), stopped))
  if (method == "start") return(start_session(params))

  service <- sub("[.].*", "", method)
  if (service %in% SERVICES) include(paste0("services/", service))
  handler <- if (service %in% SERVICES) worker[[sub(".", "_", method, fixed = TRUE)]]
  if (is.null(handler)) stop("The R kernel has no method ", method, ".")
  if (stopped) stop("The request was interrupted.")
  with_plain_options(allowInterrupts(suppressMessages(suppressWarnings(handler(params)))))
}

# Drops a SIGINT that came while the worker was idle, and tells whether this very request has been stopped already.
was_stopped <- function(id) {
  tryCatch(allowInterrupts(Sys.sleep(0)), interrupt = function(interrupt) NULL)
  !is.null(session$scratch) && file.exists(file.path(session$scratch, sprintf("interrupt-%.0f", id)))
}
