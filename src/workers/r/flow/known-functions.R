# What some well-known functions do, spelt as `read_code` reports their calls.

calls_of <- function(names) paste0(strsplit(names, "\\s+")[[1]], "()")

# These reach variables that the code does not name.
NAMESPACE_WRITERS <- c(".GlobalEnv", "get", calls_of(
  "assign delayedAssign eval eval.parent eval_tidy get get0 globalenv list2env load makeActiveBinding mget
   parent.frame source sys.source"
))
NAMESPACE_READERS <- calls_of("dump exists ls ls.str objects save.image")

# These change what later cells do, by a way that is not a variable.
SETTERS <- calls_of(
  ".libPaths RNGkind Sys.setenv Sys.setlocale Sys.unsetenv attach conflict_prefer conflicts_prefer detach library
   options p_load palette registerS3method require setClass setGeneric setMethod setRefClass setValidity set_theme
   setwd source theme_replace theme_set theme_update update_geom_defaults update_theme"
)

# These change even a plain data frame in place.
IN_PLACE <- calls_of(":= set setDF setDT setattr setcolorder setkey setkeyv setnames setorder setorderv")

# These find the names of variables in strings.
STRING_EVALUATORS <- calls_of("as.formula formula glue glue_sql reformulate save sqldf str_glue str_interp")
