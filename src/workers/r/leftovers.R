# Undoes what a cell left behind that would swallow the output of later cells. Gives the notes for the model.
clear_leftovers <- function() {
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
