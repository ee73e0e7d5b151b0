# The folders whose names a statement reads. Assay knows glob patterns, so a regular expression becomes one.

include("observers/recording")

observe_listings <- function() {
  observe(c("list.files", "dir"), c("path", "pattern", "recursive", "ignore.case"), note_list_files)
  observe("list.dirs", c("path", "recursive"), function(paths, deep) note_list_files(paths, NULL, deep, FALSE))
  observe("Sys.glob", "paths", note_globs)
}

note_list_files <- function(folders, pattern, recursive, ignore_case) {
  globs <- if (is.character(pattern)) globs_for(pattern[[1]], isTRUE(ignore_case)) else "*"
  if (isTRUE(recursive)) globs <- sub("^\\*\\*/\\*$", "**", paste0("**/", globs))
  note_listings(folders, replace(globs, globs == "*", ""))
}

note_globs <- function(patterns) {
  if (!is.character(patterns)) return()
  for (pattern in patterns[!is.na(patterns)]) {
    start <- regexpr("[^/]*[*?[]", pattern)
    if (start < 0L) note_probes(pattern)
    if (start > 0L) note_listings(paste0(substring(pattern, 1L, start - 1L), "."), substring(pattern, start))
  }
}

# An empty pattern stands for all the names.
note_listings <- function(folders, patterns) {
  if (!is.character(folders)) return()
  # Files have labels, so the folder's is that of a file in it.
  for_each_file(file.path(folders, "name"), temporary = function(name) use_temporary(TEMPORARY), function(path, label) {
    for (pattern in patterns) {
      listing <- list(folder = dirname(label), pattern = pattern, atMs = as.numeric(Sys.time()) * 1000)
      key <- paste(listing$folder, pattern)
      if (!is_recorded("listings", key) && has_room()) record("listings", key, listing[nzchar(listing)])
    }
  })
}

# Patterns that between them fit every name which the regular expression does, and few others.
globs_for <- function(expression, ignore_case) {
  group <- regmatches(expression, regexec("^([^()|]*)\\(([^()]*)\\)(?![*?+{])([^()|]*)$", expression, perl = TRUE))[[1]]
  plain <- !grepl("\\\\[()|]|\\[[^]]*[()|]|\\(\\?|\\|[)|]|\\|$", expression)
  choices <- if (plain && length(group) > 0L) {
    paste0(group[[2]], strsplit(group[[3]], "|", fixed = TRUE)[[1]], group[[4]])
  } else if (plain && !grepl("[()]", expression)) {
    strsplit(expression, "|", fixed = TRUE)[[1]]
  }
  if (length(choices) == 0L) "*" else unique(vapply(choices, glob_for, "", ignore_case, USE.NAMES = FALSE))
}

glob_for <- function(expression, ignore_case) {
  atom <- "(\\\\.|\\[\\^?]?(\\[:\\w+:]|[^]])*]|.)([*+?]|\\{[^}]*})*"
  atoms <- regmatches(expression, gregexpr(atom, expression, perl = TRUE))[[1]]
  literal <- sub("^\\\\", "", atoms)
  globs <- rep("*", length(atoms))
  globs[grepl("^(\\.|\\\\[dwsDWS]|\\[.*])$", atoms)] <- "?"
  is_literal <- grepl("^([[:alnum:]_ ,=-]|\\\\[._ -])$", atoms) & !grepl("\\\\x", expression)
  globs[is_literal] <- literal[is_literal]
  cased <- ignore_case & is_literal & tolower(literal) != toupper(literal)
  globs[cased] <- sprintf("[%s%s]", tolower(literal[cased]), toupper(literal[cased]))
  globs[atoms %in% c("^", "$")] <- ""
  ends <- ifelse(c(startsWith(expression, "^"), identical(utils::tail(atoms, 1L), "$")), "", "*")
  gsub("\\*+", "*", paste0(ends[[1]], paste(globs, collapse = ""), ends[[2]]))
}
