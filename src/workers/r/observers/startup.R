# What R read from the workspace as it started.

include("flow/effects", "observers/recording", "observers/shared-state")

# Gives a function for the first cell, which makes an entry of each file.
watch_startup <- function() {
  signatures <- Filter(length, sapply(c(".Renviron", ".Rprofile"), signature_of, simplify = FALSE))
  if (".Renviron" %in% names(signatures)) {
    lines <- grep("^\\s*[[:alnum:]_.]+\\s*=", readLines(".Renviron", warn = FALSE), value = TRUE, useBytes = TRUE)
    assigned_variables <<- trimws(sub("=.*", "", lines, useBytes = TRUE))
  }
  for (name in variable_names()) record_dependencies(name, NULL, fresh = TRUE)
  effects <- list(
    .Renviron = list(defines = sprintf("@environ:%s", assigned_variables)),
    .Rprofile = list(defines = variable_names(), changes = "@settings")
  )
  function() {
    lapply(names(signatures), function(label) {
      record("opened", label, signatures[[label]], "cell")
      list(line = 0L, effects = effects[[label]], reads = label)
    })
  }
}
