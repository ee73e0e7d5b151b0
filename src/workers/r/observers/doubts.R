# Whether a statement may have read something unseen, by the functions that its code reaches.

include("flow/known-functions", "observers/recording")

# Their compiled code reads no file of the user's, or only those that the hooks see.
SEEN_PACKAGES <- words_of(
  "KernSmooth MASS Matrix R6 RColorBrewer Rcpp S7 backports base base64enc bit bit64 boot broom class cli cluster
   colorspace compiler crayon data.table datasets dplyr ellipsis fansi farver fastmap forcats generics ggplot2 ggrepel
   glmnet glue grDevices graphics grid gtable hms isoband jsonlite labeling lattice lifecycle lme4 lubridate magrittr
   methods mgcv minqa mvtnorm nlme nloptr nnet parallel patchwork pillar purrr ragg readr rlang rpart scales splines
   stats stats4 stringi stringr survival svglite systemfonts textshaping tibble tidyr tidyselect tidyverse timechange
   tools tzdb utf8 utils vctrs viridisLite vroom withr yaml zoo"
)
NETWORK_PACKAGES <- words_of(
  "RCurl RJDBC RMariaDB RMySQL RODBC RPostgreSQL RPostgres ROracle bigrquery crul curl googledrive googlesheets4 httr
   httr2 mongolite odbc rvest"
)
FOREIGN_CALLS <- calls_of(".C .Call .External .Fortran")
CLUSTER_CALLS <- calls_of(
  "%dopar% clusterApply clusterApplyLB clusterCall clusterEvalQ clusterMap parApply parCapply parLapply parLapplyLB
   parRapply parSapply parSapplyLB"
)
FILE_FACTS <- c(words_of("file.info file.mtime file.size"), calls_of("file.info file.mtime file.size"))

raise_doubts <- function(effects) {
  reached <- effects$reached
  packages <- packages_behind(reached)
  culprit <- if (any(reached %in% FOREIGN_CALLS)) "your own" else unknown_compiled_code(packages)
  if (!is.null(culprit)) record("unseen", sprintf("It ran compiled code (%s), whose reads cannot be seen.", culprit))
  if (any(reached %in% CLUSTER_CALLS)) record("unseen", "It gave work to other processes, whose reads cannot be seen.")
  if (!is.null(culprit) || any(reached %in% CLUSTER_CALLS)) record("flags", "compiled")
  record("unwatchable", c(
    if (!effects$followed) "Its code could not be followed.",
    if (any(packages %in% NETWORK_PACKAGES)) NETWORK,
    if (any(reached %in% FILE_FACTS)) "It used the size or the time of a file, which is not recorded.",
    if (any(reached %in% calls_of("mccollect mcparallel"))) "It used a process that ran beside other statements."
  ))
}

# The packages that the code names, and the attached ones whose functions it does.
packages_behind <- function(names) {
  attached <- setdiff(sub("^package:", "", grep("^package:", search(), value = TRUE)), SEEN_PACKAGES)
  exports_one <- function(package) any(names %in% names(as.environment(paste0("package:", package))))
  c(sub("::$", "", names[endsWith(as.character(names), "::")]), Filter(exports_one, attached))
}

# A package that is not known may call any compiled code that is loaded, its own or another's.
unknown_compiled_code <- function(packages) {
  unknown <- setdiff(packages, SEEN_PACKAGES)
  if (length(unknown) == 0L) return(NULL)
  is_compiled <- function(package) dir.exists(file.path(getNamespaceInfo(package, "path"), "libs"))
  compiled <- Filter(is_compiled, setdiff(loadedNamespaces(), SEEN_PACKAGES))
  if (length(compiled) > 0L) c(intersect(unknown, compiled), unknown)[[1]]
}
