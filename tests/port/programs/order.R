# The value of an assignment is worked out before its target is read.
y <- NULL
y[2] <- sum({y <- c(5, 6); y})
y
z <- c(1, 2, 3)
shorten <- function() { z <<- c(5, 6); "a" }
names(z)[2] <- shorten()
z
k <- 1
advance <- function() { k <<- k + 1; "b" }
s <- c(a = 1, z = 2)
names(s)[k] <- advance()
s

# So its random numbers are drawn first.
set.seed(1)
x <- NULL
x[sample(5, 1)] <- runif(1)
x
l <- list(a = 1:5)
l$a[sample(5, 1)] <- runif(1)
l

# An operand keeps the value that it had before a later one edits it.
v <- 1:3
bump <- function() { v[1] <<- v[1] + 10L; 1 }
v + bump()
c(v, bump(), v)
