# What some well-known functions do, spelt as `read_code` reports their calls.

words_of <- function(text) strsplit(text, "\\s+")[[1]]
calls_of <- function(names) paste0(words_of(names), "()")

# These may use, and change in place, variables that the code does not name.
EVALUATORS <- c(".GlobalEnv", calls_of("eval eval.parent eval_bare eval_tidy globalenv parent.frame"))
# These may only use them. What `assign` and `load` bind shows as another object under the name.
NAMESPACE_READERS <- c("get", calls_of("dump exists get get0 ls ls.str match.fun mget objects save.image"))
NAMESPACE_WRITERS <- calls_of("assign delayedAssign list2env load makeActiveBinding")

# These change what later statements do, by a way that is not a variable.
SETTERS <- calls_of(
  "RNGkind Sys.setlocale attach conflict_prefer conflicts_prefer options palette pdf.options registerS3method setClass
   setGeneric setMethod setRefClass setValidity set_theme setwd theme_replace theme_set theme_update
   update_geom_defaults update_stat_defaults update_theme"
)
# These do too, but bring none of a cell's data with them.
LOADERS <- calls_of(".libPaths detach library p_load require")

# These change their first argument in place, even if it is a plain data frame.
IN_PLACE <- calls_of(
  "set setDF setDT setattr setcolorder setdroplevels setindex setindexv setkey setkeyv setnafill setnames setorder
   setorderv"
)
# And these the table in whose brackets they stand.
COLUMN_ASSIGNERS <- calls_of(":= let")

# What these return shares no memory with a variable.
TABLE_MAKERS <- words_of("copy data.table dcast fread melt merge rbindlist read.csv read_csv readRDS")

# These find the names of variables in strings.
STRING_EVALUATORS <- calls_of(
  "as.formula formula glm glue glue_data glue_sql lm parse_expr reformulate save sqldf str2lang str_glue str_interp sym
   syms"
)
