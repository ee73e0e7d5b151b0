# Which statements draw on which device. `@device:N` stands for all that a cell's own device holds. Of the default
# device it stands only for the parameters, since each of its pages is a figure with a name of its own.

include("observers/branches", "observers/writers")

FILE_DEVICES <- words_of("png jpeg tiff bmp svg cairo_pdf cairo_ps")
DEVICE_SETTERS <- calls_of("dev.new layout par split.screen")

# By number, the open devices as last seen: a `name`, the file's `path`, and the `extent` of the drawing.
devices <- list()

observe_devices <- function() {
  note_device <- function(name) {
    note_drawing()
    note_pages(name)
  }
  observe(FILE_DEVICES, "filename", note_device, "grDevices")
  observe(c("pdf", "postscript", "xfig", "pictex"), "file", note_device, "grDevices")
  observe("dev.set", NULL, note_drawing, "grDevices")
  observe("dev.off", "which", note_closing, "grDevices")
  observe(c("dev.copy", "recordPlot", "dev.capture"), NULL, package = "grDevices", function() {
    note_drawing()
    note_drawing(used = TRUE)
  })
  # A new page empties the list by which drawing is noticed.
  for (hook in c("before.plot.new", "before.grid.newpage")) setHook(hook, function() unrecorded(note_new_page()))
}

current_device <- function() {
  as.character(grDevices::dev.cur())
}

canvas_of <- function(number) {
  Find(function(canvas) canvas$device == number && is_open(canvas), canvases)
}

# Nothing reports that code has drawn, but the device's display list grows.
extent_of_drawing <- function(canvas) {
  page <- if (!is.null(canvas)) max(0L, page_number(list.files(canvas$folder, "^page-")))
  c(length(grDevices::recordPlot()[[1]]), page)
}

# Looks at the current device. With `used`, it counts even if nothing was drawn.
note_drawing <- function(used = FALSE) {
  number <- current_device()
  if (number == "1") return()
  device <- devices[[number]]
  canvas <- canvas_of(number)
  if (is.null(device) && is.null(canvas)) return()
  if (is.null(device)) device <- new_device(number, canvas)
  extent <- extent_of_drawing(canvas)
  if (!used && identical(extent, device$extent)) return()
  touch_device(device)
  if (!is.null(canvas)) {
    pages <- min(device$extent[[2]] + 1L, extent[[2]]):extent[[2]]
    record(if (used) "copied_figures" else "figures", figure_name(canvas, pages))
  }
  device$extent <- extent
  devices[[number]] <<- device
}

note_skipped_drawing <- function() {
  device <- devices[[current_device()]]
  if (is.null(device)) return()
  touch_device(device)
  canvas <- canvas_of(current_device())
  if (!is.null(canvas)) record("figures", figure_name(canvas, device$extent[[2]]))
}

note_new_page <- function() {
  note_drawing()
  device <- devices[[current_device()]]
  if (!is.null(device)) touch_device(device)
}

note_closing <- function(number) {
  note_drawing()
  device <- devices[[as.character(number)]]
  if (!is.null(device) && !device$is_canvas) touch_device(device)
  devices[[as.character(number)]] <<- NULL
}

new_device <- function(number, canvas) {
  session$device_count <- (session$device_count %||% 0L) + 1L
  device <- list(name = sprintf("@device:%d", session$device_count), is_canvas = !is.null(canvas))
  if (device$is_canvas) return(c(device, list(extent = c(0L, 0L))))
  path <- attr(baseenv()$.Devices[[as.integer(number)]], "filepath")
  is_one_file <- is.character(path) && !grepl("%", path, fixed = TRUE)
  c(device, list(extent = 0L, path = if (is_one_file) absolute_path(path)))
}

begin_devices <- function() {
  for (device in devices) note_writes(device$path, held = TRUE)
}

# Gives the names that the statement used, and those that it changed.
end_devices <- function(effects) {
  open <- as.character(grDevices::dev.list())
  if (length(open) + length(devices) == 0L && length(recorded("devices")) == 0L) return(NULL)
  note_drawing()
  if (length(recorded("devices")) == 0L && may_have_skipped(DRAWERS, effects$reached)) note_skipped_drawing()
  devices <<- devices[intersect(names(devices), open)]
  for (number in setdiff(open, names(devices))) if (is.null(canvas_of(number))) adopt_device(number)
  touched <- recorded("devices")
  is_own <- !vapply(touched, `[[`, NA, "is_canvas")
  # Where a device writes is not always known.
  if (any(vapply(touched[is_own], function(device) is.null(device$path), NA))) record("flags", "native")
  sets <- any(effects$reached %in% DEVICE_SETTERS)
  list(
    uses = c(names(touched), recorded_keys("copied_figures")),
    changes = c(names(touched)[is_own | sets], recorded_keys("figures"))
  )
}

# A device that the statement opened, and left open.
adopt_device <- function(number) {
  current <- grDevices::dev.cur()
  on.exit(grDevices::dev.set(current))
  grDevices::dev.set(as.integer(number))
  grDevices::dev.control("enable")
  device <- new_device(number, NULL)
  device$extent <- extent_of_drawing(NULL)
  devices[[number]] <<- device
  touch_device(device)
}

touch_device <- function(device) {
  record("devices", device$name, device)
}
