# What statements pass to each other outside the variables. Each piece has a name that starts with `@`.

include("observers/recording")

LAST_PLOT <- "@plot"
# These change results without being asked for by name.
SILENT_OPTIONS <- words_of("OutDec contrasts digits encoding na.action scipen stringsAsFactors width")

# The process variables that code has given a value, and the temporary files that it has written.
assigned_variables <- character()
temporary_files <- character()

observe_shared_state <- function() {
  # Packages call this one all the time, so its hook is a short one.
  run_before("Sys.getenv", function(frame) {
    names <- if (recording$on) as.character(frame$x %||% "*")
    if (length(names) > 0L) record("variables", names[nzchar(names) & nchar(names, "bytes") < 1000L])
  })
  observe(c("Sys.setenv", "Sys.unsetenv", "readRenviron"), NULL, function() record("environ", "before", Sys.getenv()))
  observe(c("last_plot", "get_last_plot"), NULL, function() record("plot", "first", "used"), "ggplot2")
  observe("set_last_plot", NULL, package = "ggplot2", function() record("plot", c("first", "set"), "set"))
}

shared_state <- function() {
  list(
    search = search(),
    settings = list(getwd(), lapply(SILENT_OPTIONS, getOption)),
    options = as.list(.Options),
    diverted = sink.number() > 0L || sink.number("message") != 2L
  )
}

# `ggsave` draws the last plot by default, and a plot looks its variables up as it is drawn.
implied_by_plot <- function() {
  if (identical(recorded("plot")$first, "used")) LAST_PLOT
}

# Each of these gives the names that the statement `uses`, `defines` and `changes`.
shared_effects <- function(statement, effects, before) {
  after <- shared_state()
  list(
    setting_effects(statement, effects, before, after),
    sink_effects(before, after),
    plot_effects(effects),
    variable_effects(statement, effects),
    temporary_effects()
  )
}

# Any statement may depend on `@settings`. One that asks for an option by name is known to.
setting_effects <- function(statement, effects, before, after) {
  sets <- any(effects$reached %in% SETTERS) || !identical(before$settings, after$settings)
  loads <- any(effects$reached %in% LOADERS) || !identical(before$search, after$search)
  options <- if ("options()" %in% effects$reached) {
    differs <- !mapply(identical, after$options, before$options[names(after$options)])
    c(names(which(differs)), if (is_call_of(statement, "options")) intersect(names(statement), names(after$options)))
  }
  asked <- if ("getOption()" %in% effects$reached) intersect(read_code(statement)$strings, names(before$options))
  list(
    uses = sprintf("@option:%s", asked),
    defines = sprintf("@option:%s", options),
    changes = if (sets) "@settings",
    prepares = loads
  )
}

sink_effects <- function(before, after) {
  if (after$diverted) record("flags", "diverted")
  if (before$diverted) list(uses = "@sink", changes = "@sink") else if (after$diverted) list(defines = "@sink")
}

plot_effects <- function(effects) {
  if (!is_recorded("plot", "set")) return(NULL)
  set_dependencies(LAST_PLOT, list(names = effects$reached, reference = FALSE))
  list(defines = LAST_PLOT)
}

# A process variable that code has set depends on that code, and no longer on `.env`.
variable_effects <- function(statement, effects) {
  read <- recorded_keys("variables")
  used <- if ("*" %in% read) assigned_variables else intersect(read, assigned_variables)
  read <- setdiff(read, assigned_variables)
  # Packages ask for all sorts of variables.
  asked <- if ("Sys.getenv" %in% effects$reached || "Sys.getenv()" %in% effects$reached) setdiff(read, "*")
  record("inherited_variables", read)
  record("unset_variables", asked[is.na(vapply(asked, Sys.getenv, "", unset = NA))])

  before <- recorded("environ")$before
  assigned <- if (!is.null(before)) {
    now <- Sys.getenv()
    named <- if (is_call_of(statement, "Sys.setenv")) intersect(names(statement), names(now))
    unique(c(named, Filter(function(name) !identical(before[name][[1]], now[name][[1]]), names(c(before, now)))))
  }
  assigned_variables <<- union(assigned_variables, assigned)
  named <- lapply(list(uses = used, defines = assigned), function(names) sprintf("@environ:%s", names))
  c(named, prepares = length(assigned) > 0L)
}

# `TEMPORARY` itself stands for what was written there unseen.
temporary_effects <- function() {
  read <- recorded_keys("temporary")
  written <- vapply(recorded("temporary_writes"), identity, NA)
  blind <- length(recorded("unseen")) > 0L
  uses <- if (TEMPORARY %in% read) temporary_files else intersect(read, temporary_files)
  if (!all(read %in% c(temporary_files, names(written)))) uses <- c(uses, TEMPORARY)
  temporary_files <<- union(temporary_files, names(written))
  unseen_writes <- (blind || is_recorded("flags", "native")) && has_changed_temporary_folder()
  list(uses = uses, changes = c(names(written), if (unseen_writes) c(TEMPORARY, intersect(read, temporary_files))))
}

has_changed_temporary_folder <- function() {
  paths <- list.files(session$temporary, all.files = TRUE, full.names = TRUE, recursive = TRUE)
  any(as.numeric(file.info(paths, extra_cols = FALSE)$ctime) >= recording$began - limits$clockTickMs / 1000)
}
