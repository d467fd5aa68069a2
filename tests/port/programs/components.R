suppressMessages({library(MASS); library(car); library(lmtest); library(boot); library(leaps)})
fit <- lm(mpg ~ wt + hp, mtcars)
profile <- boxcox(fit, lambda = -1:1, plotit = FALSE)
profile
profile[["y"]]
logistic <- glm(am ~ wt, binomial, mtcars)
head(influence(logistic)$dev.res, 3)
power <- powerTransform(fit)
signif(vcov(power), 3)
test <- chisq.test(table(warpbreaks$wool, warpbreaks$breaks > 25))
test$observed
test$expected
test$residuals
test$statistic
with(warpbreaks, chisq.test(wool, tension))$observed
groups <- aov(breaks ~ wool + tension, warpbreaks)
round(vcov(groups), 6)
model.tables(groups)$n
coef(coeftest(fit))
local <- loess(dist ~ speed, cars, family = "symmetric")
round(head(local$robust), 4)
head(local$weights)
head(local$x)
round(summary(local)$enp, 2)
signif(summary(nls(mpg ~ a + b / wt, mtcars, list(a = 1, b = 10)))$parameters, 4)
lowess(1:5, c(2, 4, 5, 4, 9))[["y"]]
leaps(as.matrix(mtcars[c("wt", "hp")]), mtcars$mpg)[["Cp"]]
set.seed(1)
resampled <- boot(c(3, 1, 4, 1, 5), function(v, i) mean(v[i]), 20)
resampled$R
resampled$data
resampled$stype
resampled$strata
cv.glm(mtcars, glm(mpg ~ wt, data = mtcars))$delta
stopifnot(nrow(cars) == 50, TRUE)
tryCatch(stopifnot("too few rows" = nrow(cars) > 50), error = function(e) conditionMessage(e))
tryCatch(message("note"), message = function(m) conditionMessage(m))
suppressMessages(message("hidden"))
tryCatch(stop("broken"), error = function(e) is.character(conditionMessage(e)))
deparse1(y ~ x + z)
interactive()
inside <- function(b, a) ls()
inside(1, 2)
