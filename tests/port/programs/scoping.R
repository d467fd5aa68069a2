for (f in list(max, prod)) print(f(2:4))
max <- 1
# A function reads the outer variable until it assigns its own.
total <- 10
bump <- function() { total <- total + 1; total }
bump()
total
v <- c(1, 2, 3)
edit <- function() { v[2] <- 0; v }
edit()
v
maybe <- function(flag) { if (flag) total <- 0; total }
maybe(TRUE)
maybe(FALSE)
# Closures
counter <- function() { count <- 0; function() { count <<- count + 1; count } }
first <- counter(); second <- counter()
first(); first(); second()
outer_fn <- function(x) { inner <- function() { x <- x * 2; x }; x <- x + 1; c(inner(), x) }
outer_fn(3)
set_global <- function() fresh <<- 7
set_global()
fresh
fill <- function(i) v[i] <<- i * 10
for (i in 1:2) fill(i)
v
# Copies
a <- c(1, 2, 3); b <- a; b[1] <- 9; a
a[2] <- 7; b
change <- function(x) { x[1] <- -1; x }
change(a); a
same <- function(x) x
b <- same(a); b[3] <- 0; a
l <- list(a = a); a[1] <- 100; l$a
k <- l; k$a[2] <- 0; l$a; k$a
p <- q <- c(0, 0); p[1] <- 1; q
for (x in a) { a[3] <- -5; print(x) }
# Variables that are named as functions are
c <- c(1, 2); t <- 3; df <- data.frame(u = 1:2); mean <- 5
c(c, t)
t(c)
mean(df$u) + mean
sapply(list(1:3, 4:6), mean)
rmse <- function(x) sqrt(mean(x^2))
twice <- function(x) { rmse <- rmse(x); 2 * rmse }
twice(c(3, 4))
apply_to <- function(x, sum) sum(x)
apply_to(1:4, min)
apply_to(1:4, 2)
lambda <- 2; `my var` <- 3; is <- 4; a.b <- 5; a_b <- 6; None <- 7; True <- 8; not <- 9
c(lambda, `my var`, is, a.b, a_b, None, True, not)
seq <- function(n) n + 1
seq(2) + 1:2
exists("a.b"); exists("nothing.here")
get("a.b")
for (name in c("one", "two")) assign(paste0("v.", name), nchar(name))
v.one + v.two
rm(v.one); exists("v.one")
local({ total <- 1; total + 1 }); total
pi <- pi * 2; pi
kept <- c(1, 2); other <- tryCatch(kept, error = function(e) 0); other[1] <- 9; kept
other <- suppressWarnings(kept); other[2] <- 9; kept
women$height <- 0; rm(women); data(women); women$height[1]
median <- 2; scale(c(1, 3), center = median, scale = FALSE)[, 1]
kept <- 5; tidy.up <- function() { kept <- 1; spare <- 2; rm(kept, spare); c(kept, exists("spare")) }; tidy.up(); kept
within(data.frame(kept = 1:2, b = 3:4), { half <- b / 2; twice <- half * 4; rm(kept, half) }); kept
suppressWarnings(rm(kept)); exists("kept")
my.total <- 3; (function() { my.total <- 9; rm(my.total); my.total })()
