# Has a function of base R call `hook` first, with its own frame. Its arguments and its messages stay as they are.
run_before <- function(name, hook) {
  patched <- baseenv()[[name]]
  body(patched) <- call("{", as.call(list(hook, quote(environment()))), body(patched))
  rebind(name, patched, baseenv())
}

rebind <- function(name, value, environment) {
  unlockBinding(name, environment)
  assign(name, value, environment)
  lockBinding(name, environment)
}
