# Lists variables and their contents. The contract is in docs/variables.md.

include("values/description")

inspection_variables <- function(params) {
  names <- sort(grep("^[^.]", variable_names(), value = TRUE), method = "radix")
  list(
    variables = lapply(utils::head(names, params$limit), function(name) describe_value(name, peek(name))),
    total = length(names),
    memoryBytes = resident_bytes()
  )
}

inspection_children <- function(params) {
  value <- value_at(params$path)
  total <- count_contents(value)
  items <- contents(value, span_of(params, total))
  list(variables = unname(Map(describe_value, names(items), items)), total = total)
}

# NULL where the system does not say.
resident_bytes <- function() {
  kibibytes <- if (file.exists("/proc/self/status")) {
    grep("^VmRSS:", readLines("/proc/self/status"), value = TRUE)
  } else if (file.exists("/bin/ps")) {
    system2("/bin/ps", c("-o", "rss=", "-p", Sys.getpid()), stdout = TRUE)
  }
  if (length(kibibytes) == 1L) as.numeric(gsub("\\D", "", kibibytes)) * 1024
}
