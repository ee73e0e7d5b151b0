# Pictures for the model of the figures that a cell saved to files.

include("figures")

# Providers refuse a picture from 5 MB of base64, or 8,000 pixels a side.
PICTURE_BYTES <- 3000000
PICTURE_PIXELS <- 8000L

# By path, the last files of the running cell, each with its plot if `ggsave` wrote it.
saved_figures <- list()

watch_saved_figures <- function() {
  run_before("png", function(frame) note_figure(frame$filename), "grDevices")
  watch <- function(...) run_before("ggsave", note_ggplot, "ggplot2")
  if (isNamespaceLoaded("ggplot2")) watch() else setHook(packageEvent("ggplot2", "onLoad"), watch)
}

# Once `ggsave` has returned, its frame holds the plot, and the size in inches.
note_ggplot <- function(frame) {
  name <- frame$filename
  if (is.character(name)) note_figure(if (is.null(frame$path)) name else file.path(frame$path, name), frame)
}

note_figure <- function(name, frame = NULL) {
  if (!is.character(name) || length(name) != 1L || is.na(name) || startsWith(name, session$scratch)) return()
  path <- file.path(normalizePath(dirname(name), mustWork = FALSE), basename(name))
  saved_figures[[path]] <<- list(frame = frame %||% saved_figures[[path]]$frame)
  saved_figures <<- utils::tail(saved_figures, limits$savedFiguresPerCell)
}

take_saved_figures <- function() {
  if (length(saved_figures) == 0L) return(list())
  # A file whose device is still open is not finished.
  unfinished <- basename(as.character(unlist(lapply(baseenv()$.Devices, attr, "filepath"))))
  saved <- saved_figures[!basename(as.character(names(saved_figures))) %in% unfinished]
  saved_figures <<- list()
  pictures <- list()
  for (path in names(saved)) {
    bytes <- tryCatch(png_in(path) %||% draw_again(path, saved[[path]]$frame), error = function(error) NULL)
    if (is.null(bytes)) next
    pictures <- c(pictures, list(list(name = basename(path), mimeType = "image/png", data = to_base64(bytes))))
  }
  pictures
}

png_in <- function(path) {
  if (!isTRUE(file.size(path) <= PICTURE_BYTES)) return(NULL)
  bytes <- readBin(path, "raw", file.size(path))
  is_png <- length(bytes) > 24L && identical(bytes[2:4], charToRaw("PNG"))
  if (is_png && max(readBin(bytes[17:24], "integer", 2L, endian = "big")) <= PICTURE_PIXELS) bytes
}

# For a file that no model can read, such as a PDF. Later cells get the random numbers that they would have got.
draw_again <- function(path, frame) {
  if (is.null(frame) || !file.exists(path)) return(NULL)
  plots <- if (is.object(frame$plot)) list(frame$plot) else frame$plot
  seed <- globalenv()$.Random.seed
  current <- grDevices::dev.cur()
  inches <- if (is.numeric(frame$dim) && length(frame$dim) == 2L) frame$dim else c(7, 5)
  resolution <- min(120, FIGURE_PIXELS %/% max(inches))
  open_png(list(folder = session$scratch, width = inches[[1]], height = inches[[2]], resolution = resolution), "saved.png")
  tryCatch(suppressMessages(suppressWarnings(lapply(plots, grid::grid.draw))), finally = {
    grDevices::dev.off()
    if (current > 1L) grDevices::dev.set(current)
    if (is.null(seed)) suppressWarnings(rm(".Random.seed", envir = globalenv())) else assign(".Random.seed", seed, globalenv())
  })
  png_in(file.path(session$scratch, "saved.png"))
}
