# Shows a statement's visible value. For the trailing one, gives the `value` and `valueDisplayed` of the result.
show_value <- function(value, trailing) {
  # The cell has asked for what it prints to go elsewhere.
  diverted <- sink.number() > 0L
  if (is.data.frame(value) && !diverted) {
    suspendInterrupts(include("frame-display"))
    data <- frame_display(value)
    send_display(data)
    return(if (trailing) list(value = data[["text/plain"]], valueDisplayed = TRUE))
  }
  if (trailing && !diverted) {
    text <- printed_by(print_value(value))
    return(if (nzchar(text)) list(value = text))
  }
  print_value(value)
  NULL
}

# A tibble would print three digits, and only name the columns that do not fit. The cell's own options win.
with_wide_tibbles <- function(code) {
  wide <- list(pillar.sigfig = 7L, pillar.width = 1000L, pillar.print_max = 60L)
  unset <- vapply(names(wide), function(name) is.null(getOption(name) %||% getOption(sub("pillar", "tibble", name))), NA)
  chosen <- options(wide[unset])
  on.exit(options(chosen))
  code
}

# For `print` too, unless it writes to a file or a variable.
widen_tibbles <- function() {
  widen <- function(...) {
    narrow <- utils::getS3method("print", "tbl", envir = asNamespace("pillar"))
    wide <- function(x, ...) if (sink.number() > 0L) narrow(x, ...) else with_wide_tibbles(narrow(x, ...))
    registerS3method("print", "tbl", wide, envir = baseenv())
  }
  if (isNamespaceLoaded("pillar")) widen() else setHook(packageEvent("pillar", "onLoad"), widen)
}

# R's own `View` needs a window.
redirect_view <- function() {
  view <- function(x, title) {
    show_value(as.data.frame(x), trailing = FALSE)
    invisible()
  }
  rebind("View", view, asNamespace("utils"))
  if ("package:utils" %in% search()) rebind("View", view, as.environment("package:utils"))
}

# From below the global environment, the methods that cells have defined are found.
print_value <- function(value) {
  eval(if (isS4(value)) quote(methods::show(x)) else quote(base::print(x)), list(x = value), globalenv())
}
