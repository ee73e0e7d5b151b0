# Writes the corpus's tables from R, ggplot2 and dplyr into the folder that it is given.
tables <- list(
  airquality = airquality,
  chickweight = ChickWeight,
  economics = ggplot2::economics,
  midwest = ggplot2::midwest,
  mpg = ggplot2::mpg,
  msleep = ggplot2::msleep,
  mtcars = data.frame(model = rownames(mtcars), mtcars),
  penguins = penguins,
  quakes = quakes,
  starwars = dplyr::starwars[1:11],
  states = data.frame(state = state.name, abb = state.abb, region = state.region, state.x77),
  storms = dplyr::storms,
  toothgrowth = ToothGrowth,
  txhousing = ggplot2::txhousing,
  usarrests = data.frame(state = rownames(USArrests), USArrests)
)
for (name in names(tables)) {
  write.csv(tables[[name]], file.path(commandArgs(TRUE)[1], paste0(name, ".csv")), row.names = FALSE, na = "")
}
