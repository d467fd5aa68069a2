x <- 1:3
names(x)[1]
dim(x)[2]
dimnames(x)[[1]][2]
attributes(x)$names
rev(levels(x))[1]
x[names(x) != "a"]
"a" == names(x)
n <- names(x)
n[1]
n$a
n[2] <- "b"
n

l <- list(a = NULL, b = 1:2)
l$a[1]
l$a$deeper
l$b[2]
for (item in l) print(item[1])
sapply(l, function(e) e[1])

first <- function(v) v[1]
first(names(x))
first(x)
part <- function(settings = NULL) settings$a
part()
part(list(a = 2))
filled <- function(u) { u[2] <- 1; u }
filled(NULL)

# Labels show what the script wrote.
grown <- NULL
grown[1]
grown <- c(grown, 1, 4, 9)
t.test(grown[1:3])$data.name
found <- NULL
found <- list(score = grown)
t.test(found$score)$data.name
