## lmrob printed
set.seed(1)
fit <- lmrob(stack.loss ~ ., data = stackloss)
fit
## lmrob's summary, where R's scale is a millionth short of convergence [rtol 1e-4]
set.seed(1)
coef(summary(lmrob(stack.loss ~ ., data = stackloss)))
coef(summary(lmrob(mpg ~ wt + hp, data = mtcars)))
## lmrob summaries on other data
set.seed(1)
summary(lmrob(Ozone ~ Wind + Temp, data = airquality), correlation = TRUE)
summary(lmrob(mpg ~ wt, data = mtcars))
summary(lmrob(dist ~ speed, data = cars))
summary(lmrob(log(Volume) ~ log(Girth) + log(Height), data = trees))
summary(lmrob(weight ~ group, data = PlantGrowth))
summary(lmrob(mpg ~ 0 + wt + qsec, data = mtcars))
summary(lmrob(dist ~ 1, data = cars))
## lmrob with weights and missing rows
set.seed(1)
summary(lmrob(Ozone ~ Wind + Temp, data = airquality, weights = Month))
summary(lmrob(mpg ~ wt, data = mtcars, weights = carb - 1))
## lmrob on few rows
set.seed(1)
d <- data.frame(x = c(4, 4, 7, 7, 8, 9, 10, 10, 10, 11, 11, 12), y = c(2, 10, 300, 22, 16, 10, 18, 26, 400, 17, 28, 14))
summary(lmrob(y ~ x, data = d)) #py: d.index += 1; print(summary(lmrob("y ~ x", data=d)))
summary(lmrob(y ~ x, data = d, subset = x < 11))
summary(lmrob(y ~ x, data = d, subset = x < 12))
summary(lmrob(mpg ~ wt, data = mtcars, subset = cyl == 6))
## lmrob with an aliased column
set.seed(1)
fit <- lmrob(dist ~ speed + I(2 * speed), data = cars)
fit
summary(fit)
## lmrob's exact fit
set.seed(1)
d <- data.frame(x = c(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12), y = c(2, 4, 6, 8, 10, 12, 14, 16, 18, 50, 3, 90))
fit <- lmrob(y ~ x, data = d)
fit
summary(fit)
## lmrob stopped early
set.seed(1)
fit <- lmrob(Ozone ~ Temp, data = airquality, max.it = 2)
fit
summary(fit)
## lmrob's tuning
set.seed(1)
summary(lmrob(mpg ~ wt, data = mtcars, tuning.psi = 4))
lmrob(mpg ~ wt, data = mtcars, control = lmrob.control(max.it = 100))
## lmrob's numbers [rtol 1e-4]
set.seed(1)
fit <- lmrob(Fertility ~ Education + Catholic + Infant.Mortality, data = swiss)
coef(summary(fit))
vcov(fit)[, ] #py: vcov(fit)
confint(fit)
confint(fit, "Education", level = 0.9)
resid(fit)
fitted(fit)
fit$rweights
sigma(fit)
nobs(fit)
df.residual(fit)
summary(fit)$r.squared
summary(fit)$adj.r.squared
coef(update(fit, . ~ . - Catholic))
coef(lmrob(mpg ~ wt, data = mtcars, control = lmrob.control(tuning.psi = 3.44, nResample = 100)))
## lmrob predicts [rtol 1e-4]
set.seed(1)
fit <- lmrob(mpg ~ poly(wt, 2) + factor(am), data = mtcars)
new <- data.frame(wt = c(2, 3.5), am = c(0, 1))
predict(fit)
predict(fit, new)
predict(fit, new, interval = "confidence")
predict(fit, new, interval = "prediction", level = 0.9)
predict(fit, new, se.fit = TRUE)$se.fit
## lmrob with an offset, factors and near collinearity [rtol 1e-3]
set.seed(1)
fit <- lmrob(mpg ~ wt + hp + offset(qsec), data = mtcars)
coef(summary(fit))
fitted(fit)
summary(fit)$r.squared
coef(summary(lmrob(len ~ supp * dose, data = ToothGrowth)))
coef(summary(lmrob(Sepal.Length ~ ., data = iris)))
coef(summary(lmrob(breaks ~ wool + tension, data = warpbreaks)))
coef(summary(lmrob(count ~ spray, data = InsectSprays)))
coef(summary(lmrob(`Life Exp` ~ Murder + Frost + Population, data = states)))
coef(lmrob(Employed ~ ., data = longley))
coef(lmrob(log(Y) ~ X1 + X2 + X3 + X8, data = surgical))
## rlm printed
fit <- rlm(stack.loss ~ ., data = stackloss)
fit
summary(fit)
summary(fit, correlation = TRUE)
summary(fit, method = "XtWX")
summary(rlm(sr ~ ., data = LifeCycleSavings))
summary(rlm(mpg ~ wt, data = mtcars, subset = cyl == 6))
summary(rlm(breaks ~ wool * tension, data = warpbreaks))
## rlm's other psi functions and scales
summary(rlm(stack.loss ~ ., data = stackloss, psi = psi.bisquare))
summary(rlm(stack.loss ~ ., data = stackloss, psi = psi.hampel))
summary(rlm(mpg ~ wt + hp, data = mtcars, scale.est = "Huber"))
rlm(mpg ~ wt + hp, data = mtcars, k = 1)
rlm(mpg ~ wt + hp, data = mtcars, psi = psi.bisquare, c = 3, maxit = 50)
rlm(mpg ~ wt + hp, data = mtcars, scale.est = "proposal 2", k2 = 2, acc = 0.001)
rlm(mpg ~ wt + hp, data = mtcars, test.vec = "coef")
rlm(mpg ~ wt + hp, data = mtcars, test.vec = "w")
## rlm with weights and missing rows
fit <- rlm(Ozone ~ Wind, data = airquality, weights = Month, maxit = 2, psi = psi.bisquare)
fit
summary(fit)
summary(rlm(mpg ~ wt + hp, data = mtcars, weights = carb))
summary(rlm(mpg ~ wt + hp, data = mtcars, weights = carb, wt.method = "case"))
rlm(mpg ~ wt + hp, data = mtcars, weights = carb, wt.method = "case", scale.est = "Huber")
summary(rlm(mpg ~ wt + hp, data = mtcars, weights = carb), method = "XtWX")
## rlm's numbers
fit <- rlm(mpg ~ wt + factor(cyl), data = mtcars)
new <- data.frame(wt = c(2, 3.5), cyl = c(4, 8))
coef(summary(fit))
fit$s
fit$w
fit$converged
resid(fit)
vcov(fit)
predict(fit, new)
predict(fit, new, interval = "prediction")
predict(fit, new, se.fit = TRUE)$se.fit
summary(fit)$stddev
coef(rlm(mpg ~ wt + offset(qsec), data = mtcars))
coef(rlm(mpg ~ wt, data = mtcars, psi = psi.bisquare, init = c(30, -3)))
psi.hampel(c(0, 1, 3, 5, 9))
psi.hampel(c(0, 1, 3, 5, 9), deriv = 1)
psi.bisquare(c(0, -1, 3, 5), deriv = 1)
psi.huber(c(0, -1, 3, 5), k = 2)
## rlm from a high-breakdown start [rtol 2e-3]
set.seed(2)
coef(summary(rlm(stack.loss ~ ., data = stackloss, method = "MM")))
coef(rlm(mpg ~ wt + hp, data = mtcars, method = "MM"))
coef(rlm(dist ~ speed, data = cars, init = "lts", psi = psi.bisquare))
## least median and least trimmed squares, by trying every sample
lmsreg(dist ~ speed, data = cars)
ltsreg(dist ~ speed, data = cars)
lmsreg(mpg ~ wt + hp, data = mtcars)
ltsreg(mpg ~ wt + hp, data = mtcars)
lqs(mpg ~ wt + hp, data = mtcars, method = "lqs")
lqs(Volume ~ Girth + Height, data = trees)
lmsreg(mpg ~ 0 + wt + hp, data = mtcars)
ltsreg(mpg ~ 0 + wt + hp, data = mtcars)
ltsreg(Ozone ~ Wind, data = airquality, nsamp = "exact")
ltsreg(Fertility ~ Education, data = swiss, quantile = 35)
lmsreg(Fertility ~ Education, data = swiss, adjust = FALSE)
ltsreg(sr ~ 1, data = LifeCycleSavings)
## the numbers of a resistant fit
fit <- ltsreg(sr ~ pop15, data = LifeCycleSavings)
coef(fit)
fit$crit
fit$scale
fit$bestone
fit$sing
resid(fit)
predict(fit, data.frame(pop15 = c(25, 40)))
lmsreg(stack.loss ~ ., data = stackloss, nsamp = "exact")$crit
ltsreg(stack.loss ~ ., data = stackloss, nsamp = "exact")$crit
