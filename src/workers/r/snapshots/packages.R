# A checkpoint knows the packages that cells attached by their names on the search path, such as "package:ggplot2".

# In the order of attaching.
attached_packages <- function() {
  rev(setdiff(grep("^package:", search(), value = TRUE), session$first_search))
}

# By name, why a package could not be attached.
attach_packages <- function(names) {
  unlist(lapply(structure(names, names = names), function(name) {
    failure_of(library(sub("^package:", "", name), character.only = TRUE), "It could not be attached:")
  }))
}

# NULL if the code ran, and else a sentence.
failure_of <- function(code, opening) {
  tryCatch(
    {
      force(code)
      NULL
    },
    error = function(error) paste(opening, shorten(conditionMessage(error), 300L))
  )
}
