# Files, devices and the random stream are followed by what a statement was seen to do to them. One with a branch may do
# more on other data.

include("chance", "flow/syntax", "observers/connections", "values/bindings")

BRANCHES <- calls_of("if switch for while && || try tryCatch lapply sapply walk")
WRITER_NAMES <- "^(write|save|export|ggsave|fwrite|(cat|sink|png|pdf|svg|jpeg|tiff|file\\.(copy|rename|remove))\\(\\)$)"
DRAWERS <- calls_of("abline arrows axis curve legend lines mtext plot points polygon rect rug segments text title")
SAMPLERS <- calls_of("rbeta rbinom rchisq rexp rgamma rnorm rpois rt runif sample sample.int sample_n slice_sample")
MAX_SKIPPED_WRITES <- 200L

# `reached` has the names in the code that may have run.
may_have_skipped <- function(calls, reached) {
  any(reached %in% BRANCHES) && any(reached %in% calls)
}

skipped_draws <- function(reached) {
  if (may_have_skipped(SAMPLERS, reached) && chance$get_mode() != "fresh") list(changes = "@random")
}

# What it prints may go to any file that is open.
skipped_output <- function(reached, touched) {
  if (sink.number() == 0L || !any(reached %in% BRANCHES)) return(NULL)
  setdiff(unlist(lapply(open_connections, function(connection) recording$label(connection$path))), touched)
}

# The labels of the files that it names to a writer, apart from those that it `touched`.
skipped_writes <- function(statement, reached, touched) {
  if (!may_have_skipped(grep(WRITER_NAMES, reached, value = TRUE), reached)) return(NULL)
  used <- sapply(intersect(reached, variable_names()), peek, simplify = FALSE)
  own <- Filter(function(value) typeof(value) == "closure", used)
  # The texts are the user's, and need not be valid as a format or a path.
  tryCatch(error = function(error) NULL, {
    code <- c(list(statement), lapply(own, body_with_defaults))
    texts <- unique(unlist(lapply(code, written_texts, names(own))))
    paths <- utils::head(grep("^[^\n]{1,500}\\.[[:alnum:]]+$", texts, value = TRUE, perl = TRUE), MAX_SKIPPED_WRITES)
    # Later code may look for a new file, or list its folder.
    paths <- c(paths, dirname(paths[!file.exists(paths)]))
    setdiff(unlist(lapply(absolute_path(paths), recording$label)), touched)
  })
}

# A parameter must not be taken for the variable of the same name.
body_with_defaults <- function(definition) {
  defaults <- lapply(as.list(formals(definition)), function(default) if (is.character(default)) default)
  do.call(substitute, list(body(definition), defaults[names(defaults) != "..."]))
}

# The texts that the code hands to a writer, or to one of the cells' own functions.
written_texts <- function(node, own) {
  if (!is.call(node)) return(NULL)
  parts <- as.list(node)
  each <- function(handle, ...) unlist(lapply(seq_along(parts), function(at) handle(parts[[at]], ...)))
  writes <- called_name(node) %in% own || grepl(WRITER_NAMES, paste0(called_name(node), "()"))
  c(if (writes) each(texts_of), each(written_texts, own))
}

# What an expression stands for, where that is known without running any of the user's code.
texts_of <- function(node) {
  if (is.symbol(node) && !as.character(node) %in% variable_names()) return(NULL)
  value <- if (is.symbol(node)) peek(as.character(node)) else node
  if (is.character(value) && !is.object(value)) return(utils::head(value, MAX_SKIPPED_WRITES))
  if (!is_call_of(node, c("file.path", "paste0", "sprintf", "here"))) return(NULL)
  parts <- lapply(as.list(node)[-1L], texts_of)
  if (all(lengths(parts) > 0L)) do.call(sub("here", "file.path", called_name(node)), parts, envir = baseenv())
}
