# The default graphics device. It writes each page to a file, which is sent as a display once it is complete.

FIGURE_PIXELS <- 2000
BLANK_PAGE_BYTES <- 20000

# One entry for each of our devices whose pages have not all been sent.
canvases <- list()
# Sending may draw a blank page, which runs the hooks that send.
sending <- FALSE

capture_figures <- function() {
  options(device = open_canvas)
  for (hook in c("plot.new", "grid.newpage")) setHook(hook, send_finished_figures)
}

# `dev.new` passes its arguments on. The options are those that Jupyter's R kernel reads.
open_canvas <- function(width = getOption("repr.plot.width", 7), height = getOption("repr.plot.height", 5), ...) {
  resolution <- min(getOption("repr.plot.res", 120), FIGURE_PIXELS %/% max(width, height))
  folder <- tempfile("figures", session$scratch)
  dir.create(folder)
  session$canvas_count <- (session$canvas_count %||% 0L) + 1L
  canvas <- list(folder = folder, width = width, height = height, resolution = resolution)
  canvas$number <- session$canvas_count
  open_png(canvas, "page-%06d.png")
  # For `dev.copy` and `recordPlot`.
  grDevices::dev.control("enable")
  canvases[[folder]] <<- c(canvas, device = unname(grDevices::dev.cur()))
  invisible()
}

open_png <- function(canvas, name) {
  path <- file.path(gsub("%", "%%", canvas$folder, fixed = TRUE), name)
  grDevices::png(path, canvas$width, canvas$height, units = "in", res = canvas$resolution)
}

# A figure ends with its cell.
finish_figures <- function() {
  on.exit(canvases <<- list())
  for (canvas in canvases) if (is_open(canvas)) grDevices::dev.off(canvas$device)
  send_finished_figures()
  NULL
}

send_finished_figures <- function() {
  if (length(canvases) == 0L || sending || !is_kernel_process()) return(invisible())
  sending <<- TRUE
  on.exit(sending <<- FALSE)
  for (canvas in canvases) {
    pages <- list.files(canvas$folder, "^page-", full.names = TRUE)
    open <- is_open(canvas)
    for (page in if (open) utils::head(pages, -1L) else pages) suspendInterrupts(send_page(page, canvas))
    if (!open) {
      unlink(canvas$folder, recursive = TRUE)
      canvases[[canvas$folder]] <<- NULL
    }
  }
}

# A cell may have closed the device, and opened one of its own that got the same number.
is_open <- function(canvas) {
  if (!canvas$device %in% grDevices::dev.list()) return(FALSE)
  path <- attr(baseenv()$.Devices[[canvas$device]], "filepath")
  is.null(path) || basename(dirname(path)) == basename(canvas$folder)
}

send_page <- function(page, canvas) {
  bytes <- readBin(page, "raw", file.size(page))
  unlink(page)
  if (length(bytes) == 0L || is_blank(bytes, canvas)) return()
  pixels <- readBin(bytes[17:24], "integer", 2L, endian = "big")
  data <- list("text/plain" = sprintf("<Figure %dx%d>", pixels[[1]], pixels[[2]]), "image/png" = to_base64(bytes))
  send_display(data, figure = figure_name(canvas, page_number(page)))
}

page_number <- function(path) {
  as.integer(gsub("\\D", "", basename(path)))
}

# For provenance, a page is state that statements change.
figure_name <- function(canvas, page) {
  sprintf("@figure:%d.%d", canvas$number, page)
}

# grid starts a page merely to measure text, as in `ggplotGrob`. Only a small file can be such a page.
is_blank <- function(bytes, canvas) {
  if (length(bytes) > BLANK_PAGE_BYTES) return(FALSE)
  size <- paste(canvas$width, canvas$height, canvas$resolution)
  if (!identical(session$blank_page$size, size)) session$blank_page <- list(size = size, bytes = draw_blank(canvas))
  identical(bytes, session$blank_page$bytes)
}

draw_blank <- function(canvas) {
  current <- grDevices::dev.cur()
  on.exit(if (current > 1L) grDevices::dev.set(current))
  open_png(canvas, "blank.png")
  graphics::par(mar = rep(0, 4))
  graphics::plot.new()
  grDevices::dev.off()
  path <- file.path(canvas$folder, "blank.png")
  readBin(path, "raw", file.size(path))
}

BASE64_DIGITS <- charToRaw(paste(c(LETTERS, letters, 0:9, "+", "/"), collapse = ""))

to_base64 <- function(bytes) {
  padding <- -length(bytes) %% 3L
  triples <- matrix(c(as.integer(bytes), integer(padding)), nrow = 3L)
  words <- triples[1L, ] * 65536L + triples[2L, ] * 256L + triples[3L, ]
  sextets <- rbind(words %/% 262144L, words %/% 4096L %% 64L, words %/% 64L %% 64L, words %% 64L)
  digits <- BASE64_DIGITS[sextets + 1L]
  digits[length(digits) + 1L - seq_len(padding)] <- charToRaw("=")
  rawToChar(digits)
}
