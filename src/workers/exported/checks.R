# Keeps the cells from doing their work twice, and compares what they write with what was recorded.
changed_inputs <- character()
set_aside <- character()

at <- function(path) if (grepl("^([A-Za-z]:)?[/\\\\]", path)) path else file.path(root, path)

# Empty where there is no file. R has SHA-256 from version 4.5.
hash_of <- function(path) {
  file <- at(path)
  if (!utils::file_test("-f", file)) return("")
  if (getRversion() >= "4.5.0") return(unname(getExportedValue("tools", "sha256sum")(file)))
  commands <- list(sha256sum = shQuote(file), shasum = c("-a", "256", shQuote(file)))
  commands$certutil <- c("-hashfile", shQuote(file), "SHA256")
  program <- names(commands)[nzchar(Sys.which(names(commands)))][1]
  if (is.na(program)) stop("Files cannot be compared here. Use R 4.5 or later, or install sha256sum.", call. = FALSE)
  output <- system2(program, commands[[program]], stdout = TRUE)
  regmatches(output, regexpr("^\\\\?\\K[0-9a-f]{64}", output, perl = TRUE))[[1]]
}

hashes_of <- function(files) vapply(as.character(names(files)), hash_of, "")

# `edits` has the hash that each file must start with. Where that is unknown, `edited` has the one it must not.
prepare <- function(inputs, edits, edited, made) {
  found <- hashes_of(edits)
  twice <- c(names(edits)[nzchar(found) & found != edits], names(edited)[hashes_of(edited) == edited])
  if (length(twice) > 0L) {
    stop(
      "Nothing was run. These cells change ", toString(twice), " in place, and it is no longer what they started ",
      "from, so the change could be applied twice. Put the original there, and run this again.",
      call. = FALSE
    )
  }
  changed_inputs <<- names(inputs)[hashes_of(inputs) != inputs]
  reg.finalizer(environment(prepare), function(...) put_back(), onexit = TRUE)
  folder <- tempfile(".before-export-", root)
  for (path in made) {
    if (!utils::file_test("-f", at(path)) || nzchar(Sys.readlink(at(path)))) next
    dir.create(folder, showWarnings = FALSE)
    aside <- file.path(folder, paste0(length(set_aside) + 1L, "-", basename(path)))
    moved <- file.rename(at(path), aside)
    if (!moved) stop(path, " could not be set aside. Close it, and run this again.", call. = FALSE)
    set_aside[[path]] <<- aside
  }
}

# An earlier result returns if nothing took its place, and is kept if other bytes did.
put_back <- function() {
  for (path in names(set_aside)) {
    aside <- set_aside[[path]]
    if (!file.exists(at(path))) {
      dir.create(dirname(at(path)), showWarnings = FALSE, recursive = TRUE)
      file.rename(aside, at(path))
    } else if (hash_of(path) == hash_of(aside)) {
      unlink(aside)
    } else {
      message("The earlier ", path, " is kept as ", aside, ".")
    }
  }
  for (folder in unique(dirname(set_aside))) {
    if (length(list.files(folder, all.files = TRUE, no.. = TRUE)) == 0L) unlink(folder, recursive = TRUE)
  }
  set_aside <<- character()
}

check <- function(results) {
  found <- hashes_of(results)
  put_back()
  warn_of(names(results)[nzchar(found) & found != results])
  if (!all(nzchar(found))) stop(paste(names(results)[!nzchar(found)], "was not written.", collapse = " "), call. = FALSE)
}

# Saves the figure that a cell showed.
check_figure <- function(name, recorded) {
  shown <- list.files(pages, full.names = TRUE)
  same <- shown[vapply(shown, hash_of, "") == recorded]
  if (length(shown) == 0L) return(message("The figure was drawn elsewhere, and not compared with the recorded one."))
  if (length(same) == 0L) return(warn_of("The figure that was shown"))
  invisible(file.copy(same[[1]], at(name), overwrite = TRUE))
}

# Other bytes are no failure: the data may be new, and a PDF holds the time.
warn_of <- function(different) {
  cause <- if (length(changed_inputs) > 0L) {
    paste0("These inputs have changed or are missing: ", toString(changed_inputs), ".")
  } else {
    "Look for edited code, other package versions, unseeded random numbers, or a time stored in the file."
  }
  for (name in different) message("Warning: ", name, " is not the recorded file. ", cause)
}
