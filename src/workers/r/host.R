# The `host` object of R cells. It is among the autoloads, so it is no variable, and `rm(list = ls())` leaves it.

offer_host <- function() {
  host <- list(
    artifacts = function() call_host("artifacts"),
    provenance = function(path) call_host("provenance", list(path = path)),
    stale = function() call_host("stale"),
    refresh = function(paths = NULL) call_host("refresh", list(paths = as.list(paths)))
  )
  assign("host", host, .AutoloadEnv)
  # As Python spells them, which in R are plain names.
  for (name in names(host)) assign(paste0("host.", name), host[[name]], .AutoloadEnv)
}

call_host <- function(method, params = list()) {
  if (!is_kernel_process()) stop("A forked process cannot call host$", method, ".", call. = FALSE)
  response <- ask(paste0("host.", method), json_object(params))
  if (!is.null(response$error)) stop(response$error$message, call. = FALSE)
  response$result
}
