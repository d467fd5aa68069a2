## saturated fit
summary(lm(mpg ~ wt + hp, data = mtcars, subset = 1:3 * 5))
## no coefficients
fit <- lm(dist ~ 0 + offset(3 * speed), data = cars)
fit
summary(fit)
anova(fit)
## correlation of coefficients
summary(lm(mpg ~ wt + hp + qsec, data = mtcars), correlation = TRUE)
summary(lm(mpg ~ 0 + wt + I(-hp), data = mtcars), correlation = TRUE)
## one missing row
summary(lm(Ozone ~ Wind, data = airquality, subset = 1:9))
## missing values in the subset
summary(lm(Temp ~ Wind, data = airquality, subset = Ozone > 30))
## negative and repeated positions
test <- c(1, 5, 9, 20)
lm(mpg ~ wt, data = mtcars, subset = -test)
unname(coef(lm(mpg ~ wt, data = mtcars, subset = c(1, 1, 2, 3, 3, 3, 8, 9)))) #py: coef(lm("mpg ~ wt", data=mtcars, subset="c(1, 1, 2, 3, 3, 3, 8, 9)")).to_numpy()
## every argument in the call
lm(offset = log(hp), weights = disp, na.action = na.exclude, data = mtcars, subset = gear > 3, formula = mpg ~ factor(cyl) + wt, tol = 1e-9)
## a formula held in a variable
form <- mpg ~ wt + hp
fit <- lm(form, data = mtcars)
fit
update(fit, . ~ . - hp)
update(fit, weights = 1/wt)
update(form, ~ . * qsec)
## update keeps offsets and the lack of an intercept
fit <- lm(mpg ~ 0 + offset(wt) + hp * factor(am), data = mtcars)
update(fit, . ~ . - hp:factor(am))
update(fit, sqrt(.) ~ . + 1)
update(fit, . ~ 1)
## update to other data
fit <- lm(Petal.Width ~ ., data = iris)
flowers <- subset(iris, Sepal.Length > 5.5) #py: flowers = iris[iris["Sepal.Length"] > 5.5]
update(fit, data = flowers)
## residual types
fit <- lm(mpg ~ wt + factor(cyl), data = mtcars, weights = hp)
resid(fit, type = "pearson")
resid(fit, type = "partial")
weights(fit)
## prediction by terms
fit <- lm(mpg ~ wt + factor(cyl) + poly(hp, 2), data = mtcars)
predict(fit, type = "terms")
predict(fit, data.frame(wt = 3, cyl = 6, hp = 100), type = "terms", se.fit = TRUE)$se.fit
## prediction under weights
fit <- lm(dist ~ speed, data = cars, weights = 1/speed)
new <- data.frame(speed = c(10, 20))
predict(fit, new, interval = "prediction")
predict(fit, interval = "prediction")
predict(fit, new, interval = "prediction", weights = c(0.1, 0.05)) #py: predict(fit, new, interval="prediction", weights=[0.1, 0.05])
predict(fit, new, interval = "prediction", weights = ~ 1/speed) #py: predict(fit, new, interval="prediction", weights="~ 1/speed")
predict(fit, new, interval = "prediction", pred.var = 100)
predict(fit, new, interval = "confidence", scale = 2, df = 10)
predict(fit, new, se.fit = TRUE)$residual.scale
## prediction with missing values
fit <- lm(Ozone ~ Solar.R + factor(Month), data = airquality, na.action = na.exclude)
predict(fit, airquality, interval = "confidence")
predict(fit, interval = "confidence")
## prediction with an offset argument and an aliased column
fit <- lm(mpg ~ wt + I(2 * wt), data = mtcars, offset = log(hp))
predict(fit, data.frame(wt = c(2, 3), hp = c(90, 200)), interval = "conf")
vcov(fit)
vcov(fit, complete = FALSE)
coef(fit, complete = FALSE)
summary(fit)$df
## intervals at odd levels
fit <- lm(mpg ~ wt + hp, data = mtcars)
confint(fit, level = 0.999)
confint(fit, c(2, 3), level = 0.975)
confint.default(fit, level = 0.8)
## comparisons in any order and by other tests
a <- lm(mpg ~ 1, data = mtcars)
b <- lm(mpg ~ wt, data = mtcars)
d <- lm(mpg ~ hp, data = mtcars)
e <- lm(mpg ~ ., data = mtcars)
anova(e, b, a)
anova(a, b, d, e)
anova(b, e, test = "Chisq")
anova(a, b, e, test = "Cp")
anova(b, e, scale = 5)
anova(b, e, test = NULL)
anova(a)
BIC(a, b, e)
AIC(b, k = 3)
## extreme scales
summary(lm(I(mpg * 1e9) ~ I(wt / 1e6) + I(hp * 1e7), data = mtcars))
anova(lm(I(mpg * 1e9) ~ wt + hp, data = mtcars))
anova(lm(I(mpg / 1e9) ~ wt + hp, data = mtcars))
lm(I(mpg / 1e5) ~ wt + hp, data = mtcars)
## a hundred thousand degrees of freedom
set.seed(3)
x <- rnorm(100002)
y <- x * 0.01 + rnorm(100002)
fit <- lm(y ~ x)
summary(fit)
anova(fit)
drop1(fit, test = "F")
## a response with spaces in its name
fit <- lm(`Life Exp` ~ `HS Grad`, data = states)
anova(fit)
model.frame(fit)
## a tiny test statistic
x <- c(1, 2, 3, 4, 5)
y <- c(2, 1, 3, 1, 2.00001)
summary(lm(y ~ x))
anova(lm(y ~ x))
