# What the worker knows for as long as it runs.

OLDEST_R <- "4.0.0"

session <- new.env()
session$cell_count <- 0L
session$observers <- list()
# These come with `start`, as `session$folders` does. They are explained in kernels/settings.ts.
limits <- NULL

`%||%` <- function(value, fallback) if (is.null(value)) fallback else value

start_session <- function(params) {
  if (getRversion() < OLDEST_R) stop("Assay needs R ", OLDEST_R, " or later, and this is R ", getRversion(), ".")
  limits <<- params$limits
  session$folders <- lapply(params$folders, unlist)
  session$pid <- Sys.getpid()
  session$workspace <- params$cwd %||% getwd()
  session$scratch <- params$scratch %||% tempdir()
  session$first_search <- search()
  identity <- identify_r()
  session$root <- identity$root

  options(keep.source = TRUE, width = 120, help_type = "text", pager = print_pages)
  guard_quit()
  redirect_view()
  capture_figures()
  watch_saved_figures()
  widen_tibbles()
  offer_host()
  watch_scripts()
  for (name in params$observers) {
    include(paste0("observers/", name))
    session$observers[[name]] <- worker[[paste0(name, "_observer")]]()
  }
  if (isTRUE(params$findings)) start_watching()
  identity
}

# A prefix keeps R in lib/R, and an Rscript for it in bin.
identify_r <- function() {
  root <- sub("[/\\\\]lib(64)?[/\\\\]R$", "", R.home())
  windows <- .Platform$OS.type == "windows"
  places <- if (windows) file.path(R.home(), "bin/Rscript.exe") else file.path(c(root, R.home()), "bin/Rscript")
  native <- function(path) if (windows) normalizePath(path, mustWork = FALSE) else path
  list(
    interpreter = native(c(places[file.exists(places)], places)[[1]]),
    root = native(root),
    runtime = "r",
    version = as.character(getRversion())
  )
}

# Help pages underline with backspaces.
print_pages <- function(files, ...) {
  for (file in files) writeLines(gsub("_\b", "", readLines(file), fixed = TRUE))
}

# In the C locale, which containers and services often have, R would print every other letter as an escape.
use_utf8 <- function() {
  for (locale in c("C.UTF-8", "en_US.UTF-8")) {
    if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
  }
}

# Keeps a cell's options away from what the worker formats for Assay.
with_plain_options <- function(code) {
  chosen <- options(OutDec = ".", scipen = 0, digits = 7, warn = 0, encoding = "native.enc")
  on.exit(suppressWarnings(options(chosen)))
  code
}

# False in a process that a cell forked, as `parallel::mclapply` does.
is_kernel_process <- function() {
  Sys.getpid() == session$pid
}

# Has a package's function call `hook` first, with its own frame. Its arguments and its messages stay as they are.
run_before <- function(name, hook, package = "base") {
  home <- asNamespace(package)
  patched <- home[[name]]
  body(patched) <- call("{", as.call(list(hook, quote(environment()))), body(patched))
  rebind(name, patched, home)
  attached <- paste0("package:", package)
  if (attached %in% search()) rebind(name, patched, as.environment(attached))
}

# The package of the function that made the call with this frame.
calling_package <- function(frame) {
  environmentName(topenv(do.call(parent.frame, list(), envir = frame)))
}

# Runs `action` now if the package is loaded, and else whenever it gets loaded.
when_loaded <- function(package, action) {
  if (isNamespaceLoaded(package)) action() else setHook(packageEvent(package, "onLoad"), function(...) action())
}

rebind <- function(name, value, environment) {
  unlockBinding(name, environment)
  assign(name, value, environment)
  lockBinding(name, environment)
}
