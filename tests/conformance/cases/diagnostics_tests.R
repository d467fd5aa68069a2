## Breusch-Pagan tests
fit <- lm(mpg ~ wt * factor(am) + hp, data = mtcars)
bptest(fit)
bptest(fit, studentize = FALSE)
bptest(fit, ~ qsec + factor(gear), data = mtcars)
bptest(fit, ~ fitted(fit) + I(fitted(fit)^2), data = mtcars)
bptest(mpg ~ wt, data = mtcars)
bptest(lm(mpg ~ wt + I(2 * wt) + hp, data = mtcars))
bptest(lm(Ozone ~ Wind + Temp, data = airquality))
bptest(lm(count ~ spray - 1, data = InsectSprays))
bptest(fit)$p.value
bptest(fit)$statistic
## score tests of the variance
fit <- lm(Ozone ~ Wind + Temp, data = airquality)
ncvTest(fit)
ncvTest(fit, ~ Wind + factor(Month))
ncvTest(fit)$p
ncvTest(lm(dist ~ speed, data = cars, weights = 1/speed))
ncvTest(lm(dist ~ speed, data = cars, weights = 1/speed), ~ log(speed))
## Durbin-Watson tests
fit <- lm(mpg ~ wt * factor(am) + hp, data = mtcars)
dwtest(fit)
dwtest(fit, alternative = "two")
dwtest(fit, exact = FALSE)
dwtest(fit, alternative = "less", order.by = ~ qsec, data = mtcars)
dwtest(fit, order.by = mtcars$wt)
dwtest(Employed ~ GNP, data = longley)
dwtest(lm(Ozone ~ Wind, data = airquality))
dwtest(lm(Volume ~ Height, data = trees))
dwtest(lm(Sepal.Length ~ Sepal.Width, data = iris))
dwtest(lm(y ~ x1, data = cement))
dwtest(lm(dist ~ speed, data = cars, subset = 1:5))
dwtest(lm(len ~ supp, data = ToothGrowth))
dwtest(lm(dist ~ speed, data = cars))$p.value
dwtest(lm(Ozone ~ Wind, data = airquality))$p.value
## simulated Durbin-Watson tests
fit <- lm(mpg ~ wt + qsec, data = mtcars)
set.seed(1)
durbinWatsonTest(fit)
durbinWatsonTest(fit, max.lag = 3, reps = 200)
durbinWatsonTest(fit, method = "normal", alternative = "negative")
durbinWatsonTest(resid(fit), max.lag = 2)
durbinWatsonTest(fit, simulate = FALSE)$r
## Shapiro-Wilk tests
fit <- lm(mpg ~ wt, data = mtcars)
shapiro.test(resid(fit))
shapiro.test(fit$residuals)
shapiro.test(rstandard(fit))
shapiro.test(log(airquality$Ozone))
e <- residuals(fit, type = "pearson")
shapiro.test(e)
shapiro.test(e)$statistic
shapiro.test(c(1, 2, 4))$p.value
shapiro.test(c(1, 2, 4, 9, 3))$p.value
shapiro.test(c(1, 2, 4, 9, 3, 20, 2, 5))$p.value
shapiro.test(iris$Petal.Length)$p.value
shapiro.test(iris$Sepal.Width)$p.value
## t tests
t.test(len ~ supp, data = ToothGrowth)
t.test(mpg ~ am, mtcars, var.equal = TRUE, subset = cyl < 8)
t.test(mtcars$mpg, mu = 20, alternative = "g")
t.test(airquality$Ozone, airquality$Solar.R, paired = TRUE, conf.level = 0.9)
t.test(airquality$Ozone, airquality$Solar.R, alternative = "less", mu = -140)
t.test(cars$dist - cars$speed)
t.test(len ~ 1, data = ToothGrowth)
t.test(cars$dist, cars$speed)$estimate
t.test(cars$dist, cars$speed)$stderr
## correlation tests
cor.test(cars$speed, cars$dist)
cor.test(airquality$Ozone, airquality$Wind, alternative = "less", conf.level = 0.99)
cor.test(~ speed + dist, cars, method = "spearman")
cor.test(~ GNP + Unemployed, longley, method = "spearman")
cor.test(~ GNP + Armed.Forces, longley, method = "spearman", alternative = "less")
cor.test(~ GNP + Unemployed, longley, method = "spearman", subset = Year < 1955)
cor.test(~ speed + dist, cars, method = "kendall")
cor.test(~ GNP + Unemployed, longley, method = "kendall")
cor.test(~ GNP + Unemployed, longley, method = "kendall", exact = FALSE, alternative = "greater")
