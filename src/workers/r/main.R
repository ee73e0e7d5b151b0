# The R kernel: `Rscript main.R INBOX OUTBOX`. The protocol is in docs/protocol.md.
#
# Its code lives in an environment whose parent is base, so cells can neither see it nor mask what it calls. That is
# also why every function of another package is called with `::`.
local(envir = new.env(parent = baseenv()), {
  worker <- environment()
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[[1]])
  # R's start-up script writes a space in this path as "~+~".
  worker_folder <- normalizePath(dirname(gsub("~+~", " ", script, fixed = TRUE)))
  included <- character()

  # Loads files of the worker, each only once.
  include <- function(...) {
    for (name in c(...)) {
      if (name %in% included) next
      included <<- c(included, name)
      path <- file.path(worker_folder, paste0(name, ".R"))
      # As bytes, since a cell may have set the option `encoding`.
      code <- rawToChar(readBin(path, "raw", file.size(path)))
      eval(parse(text = code, keep.source = FALSE), worker)
    }
  }

  # Compiling the worker's functions would take longer than all their calls. Cells run with the compiler on.
  jit_level <- compiler::enableJIT(0)
  include("serve")
  suspendInterrupts(serve(inbox = commandArgs(TRUE)[[1]], outbox = commandArgs(TRUE)[[2]]))
})
