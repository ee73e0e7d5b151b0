# Messages to and from the supervisor. No connection stays open, so a cell cannot close or divert one.

include("json")

# As they are before the worker patches them for cells.
exit_process <- base::quit
open_pipe <- base::file

# The next message. Ends the process on `shutdown`, or when the supervisor is gone.
receive <- function() {
  inbox <- open_pipe(session$inbox, "rb", raw = TRUE, encoding = "native.enc")
  line <- tryCatch(readLines(inbox, n = 1L, warn = FALSE, encoding = "UTF-8"), finally = close(inbox))
  message <- if (length(line) == 1L) from_json(line)
  if (is.null(message) || identical(message$method, "shutdown")) exit_process("no", runLast = FALSE)
  message
}

send <- function(message) {
  line <- charToRaw(paste0(to_json(c(list(jsonrpc = "2.0"), message)), "\n"))
  flush(stdout())
  outbox <- open_pipe(session$outbox, "wb", raw = TRUE, encoding = "native.enc")
  on.exit(close(outbox))
  writeBin(line, outbox)
}

# Sends Assay a request, and gives its response.
ask <- function(method, params) {
  suspendInterrupts({
    session$request_count <- (session$request_count %||% 0L) + 1L
    send(list(id = session$request_count, method = method, params = params))
    receive()
  })
}

# `data` is by MIME type, and `figure` names the page that it shows. Waiting for the response keeps later text after
# the display.
send_display <- function(data, figure = NULL) {
  for (observer in session$observers) observer$on_display(figure)
  ask("display", list(data = data))
  invisible()
}
