# rows: 100 10000
half <- function(v, by = 2) v / by
pick <- function(type = c("mean", "median")) match.arg(type)
optional <- function(v) if (missing(v)) 0 else v
label <- function(v) deparse(substitute(v))
area <- function(shape) UseMethod("area")
area.square <- function(shape) shape$side^2
shape <- structure(list(side = 2), class = "square")
loss <- function(b) sum((y - b[1] - b[2] * x)^2)
for (i in 2:n) z[i] <- 0.5 * z[i - 1] + x[i]
for (i in 1:n) if (x[i] > 0 && u[i] < 0.5) w[i] <- 1 else w[i] <- 2
for (i in 1:n) m[i, 1] <- m[i, 2] + m[i, 3]
for (i in 1:n) d$u[i] <- d$x[i]
for (i in 1:n) d[i, "u"] <- d[i, "x"]
{ grown <- c(); for (i in 1:n) grown <- c(grown, i) }
{ grown <- list(); for (i in 1:n) grown[[i]] <- i }
{ i <- 0; while (i < n) i <- i + 1 }
sapply(1:n, function(i) half(i))
sapply(1:n, function(i) switch(as.character(g[i]), a = 1, b = 2, 3))
replicate(n, mean(rnorm(10)))
replicate(n, mean(sample(x[1:50], replace = TRUE)))
replicate(n / 10, t.test(rnorm(10), rnorm(10))$p.value)
replicate(n / 10, coef(lm(rnorm(50) ~ x[1:50]))[2])
pick("med")
optional()
label(x)
area(shape)
local({ v <- 1; v + 1 })
tryCatch(stop("no"), error = function(e) conditionMessage(e))
try(log(x[1]^2), silent = TRUE)
suppressWarnings(warning("no"))
suppressMessages(message("no"))
stopifnot(n > 0)
invisible(force(x))
{ assign("v", 1); get("v"); exists("v"); rm(v) }
{ v <- x; names(v) <- k }
{ v <- x; dim(v) <- c(n / 4, 4) }
{ v <- m; colnames(v) <- letters[1:5]; rownames(v) <- 1:n }
{ v <- m; dimnames(v) <- NULL; diag(v) <- 0 }
{ v <- d; row.names(v) <- n:1; v$new <- x }
{ v <- g; levels(v) <- 1:4; contrasts(v) <- contr.sum(4) }
{ v <- x; v[v < 0] <- 0; is.na(v) <- 1; length(v) <- 5 }
{ v <- x; attr(v, "a") <- 1; class(v) <- "b"; oldClass(v) <- NULL }
{ v <- k; mode(v) <- "character"; substr(v, 1, 1) <- "x" }
{ v <- x; split(v, g) <- split(z, g); storage.mode(v) <- "integer" }
optim(c(0, 0), loss)
optim(c(0, 0), loss, method = "BFGS")
nlm(loss, c(0, 0))
optimize(function(b) sum((y - b)^2), c(-5, 5))
uniroot(function(b) mean(y - b), c(-5, 5))
integrate(dnorm, -Inf, 1)
getOption("digits")
proc.time()
ls()
{ attach(d, warn.conflicts = FALSE); detach(d) }
scan(textConnection(as.character(k)), quiet = TRUE)
