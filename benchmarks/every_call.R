# R's half of every_call.py: reads a job from the file given, and writes the seconds of each call over it.
local({
  path <- commandArgs(TRUE)[1]
  job <- jsonlite::fromJSON(path)
  options(warn = -1)
  for (package in job$packages) suppressMessages(library(package, character.only = TRUE))
  sink(nullfile())
  eval(parse(text = job$setup), globalenv())
  saveRDS(d, paste0(file, ".rds"))
  save(d, file = paste0(file, ".rda"))

  seconds <- function(call) {
    if (job$draws) call <- paste("{ png(file);", call, "; dev.off() }")
    loop <- compiler::compile(str2lang(paste("for (.run in seq_len(.runs))", call)))
    variables <- new.env(parent = globalenv())
    batch <- function(runs) {
      variables$.runs <- runs
      start <- Sys.time()
      eval(loop, variables)
      as.numeric(Sys.time() - start, units = "secs") / runs
    }
    if ((once <- batch(1)) > job$slow) return(once)
    runs <- 1
    while (batch(runs) * runs < job$batch / 4) runs <- runs * 4
    median(replicate(3, batch(runs * if (runs > 1) 4 else 1)))
  }
  times <- vapply(job$calls, seconds, 1, USE.NAMES = FALSE)
  writeLines(jsonlite::toJSON(times, digits = NA), path)
})
