# What a kernel does around each cell, as far as that can change a result.
root <- getwd()
pages <- tempfile("figures")
dir.create(pages)
canvases <- character()
# The device that a cell left open for a later one.
left_open <- 1L

for (locale in c("C.UTF-8", "en_US.UTF-8")) {
  if (!l10n_info()[["UTF-8"]]) suppressWarnings(Sys.setlocale("LC_CTYPE", locale))
}

open_canvas <- function(width = getOption("repr.plot.width", 7), height = getOption("repr.plot.height", 5), ...) {
  resolution <- min(getOption("repr.plot.res", 120), 2000 %/% max(width, height))
  path <- paste0(tempfile("page", pages), "-%06d.png")
  grDevices::png(path, width, height, units = "in", res = resolution)
  grDevices::dev.control("enable")
  canvases[[as.character(grDevices::dev.cur())]] <<- path
}
options(device = open_canvas, keep.source = TRUE, width = 120)
in_jupyter <- isTRUE(getOption("jupyter.in_kernel"))
if (in_jupyter) options(repr.plot.width = 7, repr.plot.height = 5, repr.plot.res = 120)
displayed <- character()

# Jupyter opens a device for each cell, of another size, and closes whichever has its number when the cell ends.
begin_cell <- function(opens_device = FALSE) {
  if (!in_jupyter) return(invisible())
  if (left_open %in% grDevices::dev.list()) {
    grDevices::dev.set(left_open)
  } else if (!opens_device && grDevices::dev.cur() > 1L) {
    grDevices::dev.off()
  }
  invisible()
}

# A device that the cell opened for a file of its own stays open. So does the sink that Jupyter reads from.
end_cell <- function() {
  if (!in_jupyter) while (sink.number() > 0L) sink()
  for (device in intersect(as.integer(names(canvases)), grDevices::dev.list())) {
    path <- attr(baseenv()$.Devices[[device]], "filepath")
    if (is.null(path) || basename(dirname(path)) == basename(pages)) grDevices::dev.off(device)
  }
  canvases <<- character()
  for (page in if (in_jupyter) setdiff(list.files(pages, full.names = TRUE), displayed)) {
    getExportedValue("IRdisplay", "display_png")(file = page)
    displayed <<- c(displayed, page)
  }
  is_file <- !is.null(attr(baseenv()$.Devices[[grDevices::dev.cur()]], "filepath"))
  left_open <<- if (is_file) grDevices::dev.cur() else 1L
  invisible()
}

# Brings back the random numbers that the statement after it drew. A seed that the code has set wins.
seed <- chance$begin

# Stands in for Assay's `host` in the next cell: each call gets the answer that was recorded.
give_host <- function(answers) {
  methods <- unique(vapply(answers, function(answer) answer$method, ""))
  host <- sapply(methods, simplify = FALSE, function(method) {
    left <- Filter(function(answer) answer$method == method, answers)
    function(...) {
      answer <- left[[1]]
      if (length(left) > 1L) left <<- left[-1]
      if (is.null(answer$error)) answer$result else stop(answer$error, call. = FALSE)
    }
  })
  invisible(list2env(c(list(host = host), structure(host, names = paste0("host.", methods))), .AutoloadEnv))
}

# For a statement that failed, after doing some of its work.
attempt <- function(code) {
  invisible(try(source(exprs = parse(text = code, encoding = "UTF-8"), print.eval = TRUE)))
}

# Cells that ran in several kernels each find their own variables, options, packages, theme and working folder.
kernel_state <- function() {
  list(
    variables = as.list(globalenv(), all.names = TRUE), options = options(), folder = getwd(),
    chance = chance$get_mode(), packages = .packages(),
    theme = if (isNamespaceLoaded("ggplot2")) ggplot2::theme_get()
  )
}
initial <- kernel_state()
kernels <- list()
current <- NULL

enter <- function(number) {
  name <- as.character(number)
  if (!is.null(current) && current != name) {
    kernels[[current]] <<- kernel_state()
    state <- if (is.null(kernels[[name]])) initial else kernels[[name]]
    rm(list = ls(globalenv(), all.names = TRUE), envir = globalenv())
    list2env(state$variables, globalenv())
    suppressWarnings(options(state$options))
    setwd(state$folder)
    chance$set_mode(state$chance)
    for (package in setdiff(.packages(), state$packages)) {
      detach(paste0("package:", package), character.only = TRUE, force = TRUE)
    }
    for (package in rev(setdiff(state$packages, .packages()))) attachNamespace(package)
    if (isNamespaceLoaded("ggplot2")) {
      ggplot2::theme_set(if (is.null(state$theme)) ggplot2::theme_grey() else state$theme)
    }
  }
  current <<- name
  invisible()
}
