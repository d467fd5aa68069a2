## links of the binomial
summary(glm(vs ~ mpg, family = binomial("cloglog"), data = mtcars))
summary(glm(vs ~ mpg, family = binomial(link = "cauchit"), data = mtcars))
summary(glm(case ~ spontaneous, family = binomial(link = "log"), data = infert, start = c(-2, 0.3)))
glm(I(mpg > 20) ~ hp, binomial(), mtcars)
binomial(link = "probit")
## shares with weights
fit <- glm(ncases/(ncases + ncontrols) ~ alcgp, family = binomial, data = esoph, weights = ncases + ncontrols)
summary(fit)
logLik(fit)
BIC(fit)
resid(fit)
resid(fit, type = "working")
resid(fit, type = "response")
fit$weights
weights(fit)
summary(glm(cbind(ncases, ncontrols) ~ alcgp, family = quasibinomial, data = esoph, weights = as.numeric(agegp)))
glm(cbind(ncases, ncontrols) ~ alcgp, family = binomial, data = esoph, weights = as.numeric(agegp))
## Poisson rates and links
fit <- glm(ncases ~ alcgp + offset(log(ncases + ncontrols)), family = poisson, data = esoph)
summary(fit)
anova(fit)
predict(fit, type = "response", se.fit = TRUE)$se.fit
summary(glm(count ~ spray, family = poisson(link = "sqrt"), data = InsectSprays))
glm(breaks ~ 0 + tension, family = poisson(link = "identity"), data = warpbreaks)
## Gamma and inverse Gaussian
fit <- glm(Volume ~ Girth + Height, family = Gamma, data = trees)
summary(fit)
anova(fit)
drop1(fit, test = "Chisq")
drop1(fit, test = "F")
add1(fit, ~ .^2, test = "Rao")
step(fit, ~ .^2)
summary(glm(mpg ~ wt + hp, family = inverse.gaussian, data = mtcars))
summary(glm(mpg ~ wt, family = inverse.gaussian(link = "log"), data = mtcars, weights = gear))
## Gaussian
summary(glm(Ozone ~ Wind + I(2 * Wind), data = airquality), correlation = TRUE)
glm(Ozone ~ Wind + I(2 * Wind) - 1, data = airquality)
fit <- glm(mpg ~ wt + hp, family = gaussian(link = "log"), data = mtcars, weights = carb)
summary(fit)
drop1(fit, test = "Chisq")
extractAIC(fit, k = 3)
predict(fit, data.frame(wt = 3, hp = 100), se.fit = TRUE)$se.fit
predict(fit, type = "terms")
## no coefficients, and a given dispersion
glm(am ~ 0, binomial, mtcars)
summary(glm(am ~ wt, binomial, mtcars), dispersion = 2)
## analysis of deviance
large <- glm(am ~ wt + hp, family = binomial, data = mtcars)
small <- update(large, . ~ wt)
anova(small, large)
anova(large, small, test = "LRT")
anova(small, large, test = "Rao")
anova(large, test = "Rao")
anova(large, test = "Cp")
anova(large, test = FALSE)
anova(large, test = "F")
drop1(large, test = "Rao")
AIC(small, large)
quasi <- glm(breaks ~ wool + tension, family = quasipoisson, data = warpbreaks)
drop1(quasi, test = "F")
anova(quasi, update(quasi, ~ .^2), test = "F")
## profile intervals as R interpolates them [rtol 1e-6]
confint(glm(am ~ wt + hp, family = binomial, data = mtcars))
confint(glm(breaks ~ wool + tension, family = quasipoisson, data = warpbreaks), level = 0.9)
confint(glm(Volume ~ log(Girth), family = Gamma(link = "log"), data = trees))
## separation and the iteration limit
glm(vs ~ factor(cyl), family = binomial, data = mtcars)
summary(glm(vs ~ mpg, family = binomial, data = mtcars, control = list(maxit = 2)))
## searches
step(glm(cbind(ncases, ncontrols) ~ agegp, family = binomial, data = esoph), ~ agegp * alcgp + tobgp, test = "LRT")
step(glm(case ~ age + parity + spontaneous * induced, family = binomial(link = "probit"), data = infert), direction = "both")
chosen <- stepAIC(glm(carb ~ wt + hp + qsec, family = poisson, data = mtcars), test = "Chisq")
chosen$anova
## cross-validation with a cost
fit <- glm(case ~ spontaneous + induced, family = binomial, data = infert)
cost <- function(y, p) mean(abs(y - p) > 0.5) #py: cost = lambda y, p: np.mean(abs(y - p) > 0.5)
set.seed(11)
cv.glm(infert, fit, cost, K = 10)$delta
cv.glm(infert, fit, K = 7)$delta
fit <- glm(mpg ~ ns(hp, 3), data = mtcars)
cv.glm(mtcars, fit, K = 7)$delta
## folds whose rows do not reach a knot, or are separated [rtol 1e-5]
cv.glm(mtcars, glm(mpg ~ ns(wt, knots = c(1.6, 3)), data = mtcars))$delta
cv.glm(mtcars, glm(am ~ wt + hp, binomial, mtcars))$delta
coef(lm(mpg ~ bs(wt, knots = c(1, 3)), data = mtcars))
