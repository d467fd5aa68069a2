## the search prints its call as typed
regsubsets(mpg ~ ., mtcars)
regsubsets(mpg ~ wt + hp + qsec, nvmax = 2, data = mtcars, method = "for")
regsubsets(x = mpg ~ wt + hp, data = mtcars, nvmax = NULL)
regsubsets(mpg ~ cyl + disp + hp + drat + wt + qsec + vs + am + gear + carb, data = mtcars, nbest = 3, nvmax = 10, really.big = TRUE)
regsubsets(mpg ~ wt + hp + qsec + drat, data = mtcars, force.in = c(1, 2), force.out = "drat")
f <- mpg ~ wt + hp + am
regsubsets(f, data = mtcars)
## ten sizes and ten of each
summary(regsubsets(mpg ~ ., data = mtcars, nvmax = 10))
summary(regsubsets(mpg ~ ., data = mtcars, nvmax = 2, nbest = 11))
## the summary's arguments
b <- regsubsets(sr ~ ., data = LifeCycleSavings, nbest = 3)
summary(b, all.best = FALSE)
summary(b, matrix.logical = TRUE)
summary(b, matrix = FALSE)
summary(b)$outmat
summary(b)$which
summary(b, all.best = FALSE)$bic
summary(b, df = 20)$cp
summary(b, df = 20)$adjr2
summary(b, df = 20)$bic
summary(b)$obj
b$xnames
## coefficients and their covariance
b <- regsubsets(Fertility ~ ., data = swiss, nbest = 2)
s <- summary(b)
coef(b, 1)
coef(b, id = 6)
coef(b, which.max(s$adjr2))
coef(b, c(2, 5))[[2]] #py: coef(b, [2, 5])[1]
vcov(b, 4)
vcov(b, c(1, 9))[[2]] #py: vcov(b, [1, 9])[1]
attr(coef(b, 3, vcov = TRUE), "vcov") #py: coef(b, 3, vcov=True).attrs["vcov"]
which.min(s$cp)
## predictions as users write them by hand
b <- regsubsets(Sepal.Length ~ . + I(Petal.Width^2), data = iris)
new <- iris[c(3, 77, 140), ] #py: new = iris.iloc[[2, 76, 139]]
m <- model.matrix(Sepal.Length ~ . + I(Petal.Width^2), new) #py:
drop(m[, names(coef(b, 5))] %*% coef(b, 5)) #py: predict(b, new, 5)
drop(m[, names(coef(b, 2))] %*% coef(b, 2)) #py: predict(b, newdata=new, id=2)
## names that need backticks
b <- regsubsets(`Life Exp` ~ ., data = states)
summary(b)
coef(b, 4)
## missing values, subset and transforms
s <- summary(regsubsets(log(Ozone) ~ ., data = airquality))
s
s$bic
s$cp
summary(regsubsets(mpg ~ wt + hp + qsec, data = mtcars, subset = cyl > 4))$rss
summary(regsubsets(mpg ~ wt * hp + poly(qsec, 2) + factor(gear), data = mtcars))
## ordered factors and interactions
summary(regsubsets(ncases ~ agegp + alcgp + tobgp, data = esoph, nvmax = 6))$which
summary(regsubsets(breaks ~ wool * tension, data = warpbreaks))$bic
## weights
w <- mtcars$carb
b <- regsubsets(mpg ~ disp + hp + drat + wt + qsec, data = mtcars, weights = w, nbest = 2)
s <- summary(b)
s
s$rss
s$rsq
s$adjr2
s$cp
s$bic
coef(b, 5)
vcov(b, 5)
## no intercept
b <- regsubsets(mpg ~ wt + hp + qsec + factor(cyl), data = mtcars, intercept = FALSE)
s <- summary(b)
s
s$which
s$rsq
s$adjr2
s$cp
s$bic
summary(b, df = 25)$cp
coef(b, 3)
vcov(b, 3)
## forced variables
b <- regsubsets(mpg ~ ., data = mtcars, force.in = c("drat", "vs"), nvmax = 6, nbest = 2)
s <- summary(b)
s$which
s$outmat
s$cp
s$bic
coef(b, 3)
vcov(b, 1)
s <- summary(regsubsets(mpg ~ ., data = mtcars, force.in = 10, force.out = c(1, 5), nvmax = 10))
s$which
s$rss
s$adjr2
s$bic
summary(regsubsets(Fertility ~ ., data = swiss, force.in = c(TRUE, FALSE, FALSE, FALSE, FALSE), force.out = 5))
## a matrix and a response
x <- mtcars[, 2:7] #py: x = mtcars.iloc[:, 1:7]
y <- mtcars$mpg
b <- regsubsets(x, y)
summary(b)
coef(b, 3)
summary(regsubsets(x = x, y = y, nbest = 2, nvmax = 3, method = "backward"))
m <- unname(as.matrix(x)) #py: m = x.to_numpy()
summary(regsubsets(m, y, nvmax = 4))
summary(regsubsets(m, y, intercept = FALSE))$bic
w <- mtcars$gear
summary(regsubsets(m, y, w, force.in = 2))$rss
## dependent columns
chatter <- capture.output(s <- summary(regsubsets(mpg ~ wt + I(2 * wt) + hp + qsec, data = mtcars))) #py: s = summary(regsubsets("mpg ~ wt + I(2 * wt) + hp + qsec", data=mtcars))
s$obj
s$rss
s$bic
## more columns than rows
few <- mtcars[1:7, ] #py: few = mtcars.iloc[:7]
s <- summary(regsubsets(mpg ~ ., data = few, nvmax = 3))
s
s$bic
summary(regsubsets(mpg ~ ., data = few, nvmax = 4, method = "forward"))$rss
## forward
summary(regsubsets(mpg ~ ., data = mtcars, nvmax = 10, method = "forward"))
summary(regsubsets(log(Y) ~ ., data = surgical, method = "forward"))$bic
summary(regsubsets(Employed ~ ., data = longley, method = "forward"))$rss
summary(regsubsets(Murder ~ ., data = states, nbest = 3, method = "forward"))
summary(regsubsets(Income ~ .^2, data = states, nvmax = 20, method = "forward"))$rss
summary(regsubsets(hp ~ ., data = mtcars, nbest = 4, nvmax = 7, force.in = "am", force.out = "vs", method = "forward"))$which
summary(regsubsets(mtcars[, -3], mtcars$disp, nested = FALSE, method = "forward"))$cp #py: summary(regsubsets(mtcars.drop(columns="disp"), mtcars["disp"], nested=False, method="forward")).cp
summary(regsubsets(Fertility ~ ., data = swiss, intercept = FALSE, method = "forward"))$rss
## backward
summary(regsubsets(mpg ~ ., data = mtcars, nvmax = 10, method = "backward"))
summary(regsubsets(log(Y) ~ ., data = surgical, method = "backward"))$bic
summary(regsubsets(Employed ~ ., data = longley, method = "backward"))$rss
summary(regsubsets(Murder ~ ., data = states, nbest = 3, method = "backward"))
summary(regsubsets(Income ~ .^2, data = states, nvmax = 20, method = "backward"))$rss
summary(regsubsets(hp ~ ., data = mtcars, nbest = 4, nvmax = 7, force.in = "am", force.out = "vs", method = "backward"))$which
summary(regsubsets(mtcars[, -3], mtcars$disp, nested = FALSE, method = "backward"))$cp #py: summary(regsubsets(mtcars.drop(columns="disp"), mtcars["disp"], nested=False, method="backward")).cp
summary(regsubsets(Fertility ~ ., data = swiss, intercept = FALSE, method = "backward"))$rss
## seqrep
summary(regsubsets(mpg ~ ., data = mtcars, nvmax = 10, method = "seqrep"))
summary(regsubsets(log(Y) ~ ., data = surgical, method = "seqrep"))$bic
summary(regsubsets(Employed ~ ., data = longley, method = "seqrep"))$rss
summary(regsubsets(Murder ~ ., data = states, nbest = 3, method = "seqrep"))
summary(regsubsets(Income ~ .^2, data = states, nvmax = 20, method = "seqrep"))$rss
summary(regsubsets(hp ~ ., data = mtcars, nbest = 4, nvmax = 7, force.in = "am", force.out = "vs", method = "seqrep"))$which
summary(regsubsets(mtcars[, -3], mtcars$disp, nested = FALSE, method = "seqrep"))$cp #py: summary(regsubsets(mtcars.drop(columns="disp"), mtcars["disp"], nested=False, method="seqrep")).cp
summary(regsubsets(Fertility ~ ., data = swiss, intercept = FALSE, method = "seqrep"))$rss
## the exact search on 28 ill-conditioned columns [rtol 1e-6]
summary(regsubsets(Income ~ .^2, data = states, nvmax = 28, nbest = 2))$rss
## leaps prints as a list
x <- mtcars[, 2:11] #py: x = mtcars.iloc[:, 1:]
y <- mtcars$mpg
leaps(x, y, nbest = 3)
leaps(x, y, nbest = 1, method = "adjr2", names = names(x)) #py: leaps(x, y, nbest=1, method="adjr2", names=x.columns)
leaps(x, y, nbest = 1, method = "r2", int = FALSE, strictly.compatible = FALSE)
## the components of leaps
x <- swiss[, -1] #py: x = swiss.iloc[:, 1:]
out <- leaps(x, swiss$Fertility, wt = swiss$Education)
out$which
out$label
out$size
out$Cp
leaps(x, swiss$Fertility, method = "adjr2")$adjr2
leaps(x, swiss$Fertility, method = "r2")$r2
## which.min and which.max
which.max(c(3, 9, NA, 9))
which.min(resid(lm(mpg ~ wt, data = mtcars)))
which.max(resid(lm(dist ~ speed, data = cars)))
