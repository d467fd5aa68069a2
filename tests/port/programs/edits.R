v <- NULL
for (i in 1:3) { v[i] <- i * 2; kept <- v; v[1] <- -i }
v; kept
f <- function() { v[2] <- 0; v }
f(); v
g <- function(x = NULL) { x[2] <- 9; x }
g(); g(v); v
h <- function() v[5] <<- 7
before <- v; h(); v; before
store <- list()
for (i in 1:3) { v[1] <- i; store[[i]] <- v }
store[[1]]; store[[3]]
maker <- function(x) { force(x); function() x }
held <- maker(v); v[2] <- 100; held()
m <- matrix(0, 3, 2); n <- m
for (i in 1:3) { m[i, ] <- c(i, -i); last <- m[i, ]; m[i, 2] <- 0 }
m; n; last
m[c(1, NA), 2] <- 5; m
m[, 1] <- m[3:1, 1]; m
m[2, ] <- c("a", "b"); m
a <- array(0, c(2, 2, 2)); a[2, , 2] <- 1:2; a[, 1, ] <- a[, 2, ]; as.vector(a)
x <- c(3, 1, 2); x[x] <- x; x
x <- 1:3; for (e in x) x[3] <- x[3] + e; x
x[4] <- 1L; class(x); x[5] <- 0.5; x
parts <- split(x, c(1, 1, 2, 2, 2)); x[1:5] <- 0; parts[[2]]
d <- data.frame(a = c(1, -2, 3), b = c(-1, -2, 0), s = c(4, 5, 6)); e <- d
d[d < 0] <- c(10, 20, 30); d; e
column <- d$a; column[1:2] <- 0; d$a
rownames(d[c(3, 1, 3, 3, 1), ]); rownames(d[c(3, 1), ])
p <- factor(c("u", "v", NA, "v"), c("v", "u", "w")); q <- factor(c(2, 1, 1, 1))
interaction(p, q, drop = TRUE); interaction(p, q, drop = TRUE, lex.order = TRUE); interaction(p, q)
ave(c(1, 5, 2, 8, 3), c(1, 2, 1, 2, 1), FUN = cumsum); ave(c(1, 5, 2, 8), c(2, 2, 2, 2), FUN = range)
c(2^3, (-8)^(1/3), 0^-1, -7 %% 3, 7 %% -3, 5 %% 0, -7 %/% 2, 5 %/% 0, 1^NA, 2^1024)
c(5L %/% 0L, 5L %% 0L); class(7L %/% 2L); class(2L^2L)
str(list(a = 1, b = list(2, 3, 4), c = "z"), list.len = 2)
x <- c(a = 1, 2); x[c("b", "", "a")]; x[c("z", "y")] <- 3:4; x[6] <- 0; x
m <- matrix(c(1.5, NA, 3, NA, 5, 6), 2, dimnames = list(c("a", "b"), NULL))
apply(m, 1, sum); apply(m, 2, mean, na.rm = TRUE); apply(m, 1, "mean", trim = 0.5); apply(m, 1, sum, 10)
apply(m[, 1:2], 1, mean, na.rm = TRUE); class(apply(matrix(1:4, 2), 1, sum))
local({ mean <- function(x) -1; apply(m, 1, mean) })
