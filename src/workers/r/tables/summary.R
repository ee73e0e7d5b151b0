summarise_column <- function(values) {
  missing <- is_missing(values)
  summary <- list(
    count = length(missing), missing = sum(missing),
    distinct = NULL, statistics = list(), histogram = NULL, top = list()
  )
  if (all(missing)) return(summary)
  present <- comparable(values)[!missing]
  details <- switch(kind_of(values),
    number = number_summary(as.numeric(present)),
    datetime = {
      ends <- slice(values, which(!missing)[c(which.min(present), which.max(present))])
      list(statistics = statistics_of(c("min", "max"), cell_texts(ends)))
    },
    frequency_summary(present)
  )
  replace(summary, names(details), details)
}

number_summary <- function(numbers) {
  figures <- c(min(numbers), stats::median(numbers), max(numbers), mean(numbers), stats::sd(numbers))
  list(
    statistics = statistics_of(c("min", "median", "max", "mean", "std"), cell_texts(figures)),
    histogram = histogram_of(numbers[is.finite(numbers)])
  )
}

# NULL when the range is too narrow or too wide to divide.
histogram_of <- function(numbers) {
  ends <- range(numbers)
  width <- (ends[[2]] - ends[[1]]) / limits$histogramBins
  if (!is.finite(width) || width <= 0) return(NULL)
  bins <- pmin(as.integer((numbers - ends[[1]]) / width) + 1L, limits$histogramBins)
  list(low = ends[[1]], high = ends[[2]], counts = json_array(tabulate(bins, limits$histogramBins)))
}

frequency_summary <- function(values) {
  distinct <- unique(values)
  counts <- tabulate(match(values, distinct), length(distinct))
  top <- lapply(utils::head(order(-counts), limits$topValues), function(position) {
    list(value = shorten(as.character(distinct[[position]]), limits$tableCellCharacters), count = counts[[position]])
  })
  list(distinct = length(distinct), top = top)
}

statistics_of <- function(names, texts) {
  lapply(which(!is.na(texts)), function(position) list(name = names[[position]], value = texts[[position]]))
}
