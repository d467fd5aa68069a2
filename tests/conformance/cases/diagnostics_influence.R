## every measure with factors and transforms
fit <- lm(mpg ~ wt + hp + factor(cyl) + log(disp), data = mtcars)
dfbeta(fit)
rstandard(fit, type = "pred")
rstandard(fit, sd = 2)
cooks.distance(fit, sd = 2)
lm.influence(fit)$sigma
influence(fit)$coefficients
influence.measures(fit)
summary(influence.measures(fit))
summary(influence.measures(fit), digits = 4)
influence.measures(fit)$is.inf
## abbreviated names
influence.measures(lm(Sepal.Length ~ .^2, data = iris))$infmat
summary(influence.measures(lm(sr ~ ., data = LifeCycleSavings)))
summary(influence.measures(lm(mpg ~ poly(wt, 2) + I(hp^2) + I(drat * qsec + am), data = mtcars)))
## zero weights, an aliased column and a row fitted exactly
fit <- lm(mpg ~ wt + I(2 * wt) + factor(carb), data = mtcars, weights = gear - 3 + (cyl == 8))
hatvalues(fit)
rstandard(fit)
rstandard(fit, type = "predictive")
rstudent(fit)
cooks.distance(fit)
dffits(fit)
covratio(fit)
dfbetas(fit)
## missing rows
fit <- lm(Ozone ~ Wind + Solar.R, data = airquality, subset = Month == 5, na.action = "na.exclude")
hatvalues(fit)
rstudent(fit)
cooks.distance(fit)
dfbetas(fit)
lm.influence(fit)$sigma
influence.measures(fit)$infmat
rstandard(lm(Ozone ~ Wind + Solar.R, data = airquality, subset = Month == 5))
## printed with missing rows
influence.measures(lm(Ozone ~ Wind, airquality, Month == 5, na.action = na.exclude)) #py: influence_measures(lm("Ozone ~ Wind", airquality, "Month == 5", na_action=na_exclude))
## an offset and no intercept
fit <- lm(Volume ~ 0 + Girth + offset(Height / 10), data = trees)
influence.measures(fit)
## Box-Cox profiles
boxcox(dist ~ speed, data = cars, plotit = FALSE)$y
boxcox(lm(breaks ~ wool * tension, data = warpbreaks), plotit = FALSE, interp = TRUE)$y
boxcox(lm(dist ~ speed - 1, data = cars), c(-1, 0.01, 0.5, 2), plotit = FALSE, interp = TRUE)$y
boxcox(lm(dist ~ speed, data = cars), c(0, 0.5, 2), plotit = FALSE, interp = TRUE)$y
boxcox(lm(Ozone ~ Wind + I(2 * Wind), data = airquality), c(0, 0.5), plotit = FALSE, interp = TRUE)$x
boxcox(lm(Ozone ~ Wind + I(2 * Wind), data = airquality), plotit = FALSE)$y
## logistic regression
fit <- glm(case ~ spontaneous + induced, family = binomial, data = infert, subset = age > 36)
hatvalues(fit)
rstandard(fit)
rstandard(fit, type = "pearson")
rstudent(fit)
cooks.distance(fit)
dfbeta(fit)
influence.measures(fit)
outlierTest(fit)
## a glm with a dispersion, weights and missing rows
fit <- glm(Ozone ~ Wind + Solar.R, family = Gamma(link = "log"), data = airquality, subset = Month == 5, weights = Temp, na.action = "na.exclude")
rstandard(fit)
rstudent(fit)
cooks.distance(fit)
cooks.distance(fit, dispersion = 2)
covratio(fit)
dfbetas(fit)
## grouped binomial data
fit <- glm(cbind(ncases, ncontrols) ~ agegp, family = quasibinomial, data = esoph)
rstudent(fit)
cooks.distance(fit)
## outlier tests
fit <- lm(Ozone ~ Wind + Temp, data = airquality)
outlierTest(fit)
outlierTest(fit, cutoff = 1.2)
outlierTest(fit, cutoff = 1000, n.max = 5)
outlierTest(fit, cutoff = 1000, n.max = 5, order = FALSE)
outlierTest(fit, cutoff = 1e-6)
outlierTest(fit)$bonf.p
outlierTest(lm(mpg ~ wt + factor(carb), data = mtcars))
outlierTest(lm(mpg ~ wt + factor(carb), data = mtcars))$bonf.p
outlierTest(lm(dist ~ speed, data = cars, weights = 1/speed))
outlierTest(glm(carb ~ wt * factor(am), family = quasipoisson, data = mtcars))
