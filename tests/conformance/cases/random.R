## uniform numbers [rtol 1e-13]
set.seed(1)
runif(5)
runif(3, -2, 7)
runif(5, c(0, 10), c(11, 10, 30))
runif(c(7, 8, 9))
runif(2.9)
set.seed(-20)
runif(2)
set.seed(0)
runif(2)
set.seed(2147483647)
x <- runif(200000)
runif(2)

## normal numbers [rtol 1e-13]
set.seed(123)
rnorm(6)
rnorm(4, mean = c(1, 100), sd = 3)
rnorm(5, 2, c(1, 0))
rnorm(2, 2, 0)
sum(rnorm(150000)^2)
rnorm(2)

## permutations and samples
set.seed(1)
sample(10)
sample(392, 12)
sample(1)
sample(16)
sample(17, 1)
sample(5, 0)
sample(54, 0.2 * 54)
sample(6, 20, replace = TRUE)
sample(c(10, 20, 30, 40))
sample(c("a", "b", "c"), 5, TRUE)
sample(c(TRUE, FALSE), 6, replace = TRUE)
sample(3:12, 4) #py: sample(range(3, 13), 4)
runif(1)

## large populations [rtol 1e-14]
set.seed(7)
sample(32768, 4)
sample(32769, 4)
sample(65537, 4)
sample(10000000, 4)
sample(10000001, 4)
sample(5000000000, 3)
sample(4000000000000000, 3, replace = TRUE)
x <- sample(100000)
tail(x, 5) #py: x[-5:]
x <- sample(10000001, 60000)
tail(x, 5) #py: x[-5:]
x <- sample(1000, 100000, replace = TRUE)
tail(x, 5) #py: x[-5:]
runif(1)

## unequal probabilities
set.seed(11)
sample(5, 12, replace = TRUE, prob = c(0.1, 0.4, 0.2, 0.05, 0.25))
sample(c(TRUE, FALSE), 12, replace = TRUE, prob = c(0.5, 0.5))
sample(7, 20, replace = TRUE, prob = c(1, 2, 1, 2, 0, 1, 2))
sample(7, 6, prob = c(1, 2, 1, 2, 0, 1, 2))
sample(4, prob = c(1, 1, 1, 1))
sample(3, 1, prob = c(3, 1, 2))
w <- sample(4, 3000, replace = TRUE)
x <- sample(3000, prob = w)
head(x, 8) #py: x[:8]
tail(x, 8) #py: x[-8:]
runif(1)

## many unequal probabilities, with replacement
set.seed(5)
sample(200, 10, replace = TRUE, prob = runif(200) + 1)
sample(201, 10, replace = TRUE, prob = runif(201) + 1)
sample(500, 30, replace = TRUE, prob = runif(500)^3)
sample(500, 1, prob = runif(500))
sample(500, 1, replace = TRUE, prob = runif(500))
sample(300, 10, replace = TRUE, prob = runif(300, 1, 1))
sum(sample(30000, 50000, replace = TRUE, prob = runif(30000)))
runif(1)

## exponential numbers [rtol 1e-12]
set.seed(3)
rexp(12)
rexp(4, c(0.1, 20))
sum(rexp(100000))
runif(1)

## binomial numbers [rtol 1e-12]
set.seed(4)
rbinom(12, 1, 0.3)
rbinom(12, 1, runif(12))
rbinom(8, c(0, 10), c(0, 1, 0.5, 0.9))
rbinom(10, 100, 0.3)
rbinom(10, 5000, 0.93)
sum(rbinom(50000, 59, 0.5))
sum(rbinom(50000, 60, 0.5))
sum(rbinom(50000, 1000, runif(50000)))
sum(rbinom(50000, 1000000, 0.2))
sum(rbinom(5000, 100000000, 0.4))
runif(1)
