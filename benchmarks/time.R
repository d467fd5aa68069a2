# R's half of harness.py: reads a job from the folder given, writes the median seconds there.
folder <- commandArgs(TRUE)[1]
job <- jsonlite::fromJSON(file.path(folder, "job.json"))
answer <- file.path(folder, "seconds.json")
if (!is.null(job$package) &&
    !suppressMessages(suppressWarnings(require(job$package, character.only = TRUE, quietly = TRUE)))) {
  writeLines("null", answer)
  quit()
}

columns <- file(file.path(folder, "columns"), "rb")
d <- data.frame(sapply(job$names, function(name) {
  values <- readBin(columns, "double", job$rows)
  levels <- job$levels[[name]]
  if (is.null(levels)) values else factor(levels[values], levels)
}, simplify = FALSE), check.names = FALSE)
close(columns)

options(warn = -1)
sink(nullfile())
eval(parse(text = job$setup))
code <- parse(text = job$code)
once <- function() {
  start <- Sys.time()
  eval(code, globalenv())
  as.numeric(Sys.time() - start, units = "secs")
}
runs <- once()
# Warming up cannot matter to a call that takes this long.
if (runs < 2 * job$seconds) {
  runs <- c()
  while (sum(runs) < job$seconds && length(runs) < job$most_runs) runs <- c(runs, once())
}
sink()
writeLines(format(median(runs), digits = 6), answer)
