# Writes the data sets in this folder from R's own copies:  Rscript export.R FOLDER
folder <- commandArgs(TRUE)[1]
sets <- list(olsrr = "surgical", MASS = "cement", datasets = c(
  "airquality", "anscombe", "attenu", "attitude", "beaver1", "beaver2", "BOD", "cars", "ChickWeight",
  "chickwts", "CO2", "DNase", "esoph", "faithful", "Formaldehyde", "freeny", "Indometh", "infert",
  "InsectSprays", "iris", "islands", "LifeCycleSavings", "Loblolly", "longley", "morley", "mtcars", "npk",
  "Orange", "OrchardSprays", "penguins", "PlantGrowth", "precip", "pressure", "Puromycin", "quakes",
  "rivers", "rock", "sleep", "stackloss", "state.abb", "state.division", "state.name", "state.region",
  "state.x77", "swiss", "Theoph", "ToothGrowth", "trees", "USArrests", "USJudgeRatings", "warpbreaks",
  "women"))

column <- function(x) {
  kind <- if (is.ordered(x)) "ordered" else if (is.factor(x)) "factor" else typeof(x)
  c(list(kind = kind), if (is.factor(x)) list(levels = I(levels(x))),
    list(values = I(if (is.factor(x)) as.integer(x) else as.vector(x))))
}

for (package in names(sets)) for (name in sets[[package]]) {
  x <- getExportedValue(package, name)
  if (name == "surgical") names(x) <- c(paste0("X", 1:8), "Y")
  if (is.matrix(x)) x <- as.data.frame(x)
  rows <- if (is.data.frame(x)) attr(x, "row.names") else names(x)
  body <- if (is.data.frame(x)) list(columns = lapply(x, column)) else list(vector = column(x))
  if (!is.null(rows) && !identical(as.character(rows), as.character(seq_along(rows)))) body$rows <- I(rows)
  writeLines(jsonlite::toJSON(body, digits = NA, na = "null", auto_unbox = TRUE),
             file.path(folder, paste0(name, ".json")))
}
