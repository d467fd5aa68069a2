## tables with a known scale
fit <- lm(mpg ~ wt + hp + factor(cyl), data = mtcars)
drop1(fit, scale = 6, test = "Chisq")
add1(fit, ~ .^2, scale = 6, test = "F")
extractAIC(fit, scale = 6)
## scopes as labels
fit <- lm(mpg ~ wt * hp + qsec, data = mtcars)
drop1(fit, c("qsec", "wt"))
drop1(fit, ~ wt:hp)
add1(fit, c("drat", "disp"), test = "Chisq")
drop1(lm(mpg ~ 1, data = mtcars))
## aliased terms in the tables
fit <- lm(mpg ~ wt + hp + I(wt + hp) + qsec, data = mtcars)
drop1(fit, test = "F")
add1(lm(mpg ~ wt + hp, data = mtcars), ~ . + I(wt - hp) + qsec, test = "F")
drop1(lm(mpg ~ cyl + factor(cyl) + wt, data = mtcars), test = "Chisq")
drop1(lm(mpg ~ factor(cyl) * factor(gear), data = mtcars), test = "F")
## the list of all directions
step(lm(stack.loss ~ ., data = stackloss), direction = c("both", "backward", "forward"), steps = 1000, k = 2)
## interactions are spelled as R spells them
chosen <- step(lm(mpg ~ qsec, data = mtcars), ~ wt * hp * qsec + am * wt, k = 1)
chosen
chosen$anova
step(lm(mpg ~ hp:wt + wt + hp + drat:qsec + qsec:am, data = mtcars), list(lower = ~ wt))
## duplicated candidates tie
step(lm(mpg ~ 1, data = mtcars), ~ hp + I(wt) + wt + I(hp), direction = "forward", steps = 1)
## no steps
step(lm(Volume ~ ., data = trees), steps = 0)
step(lm(Volume ~ ., data = trees))
## everything leaves without an intercept
step(lm(I(Day - 16) ~ 0 + Wind + Temp, data = airquality))
## subset and weights stay
step(lm(mpg ~ wt, data = mtcars, subset = cyl > 4, weights = hp), ~ . + qsec + factor(cyl) + poly(disp, 2), test = "Chisq")
## MASS's names
chosen <- stepAIC(lm(mpg ~ wt + drat + vs, data = mtcars), ~ . + hp + qsec, test = "F")
chosen$anova
stepAIC(lm(y ~ ., data = cement), scale = 6, trace = FALSE)$anova
step(lm(y ~ ., data = cement), scale = 6, trace = FALSE)$anova
