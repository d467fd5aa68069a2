## variance inflation of weighted fits and glms
vif(lm(mpg ~ poly(wt, 2) + hp + factor(gear), data = mtcars, weights = qsec))
vif(lm(Employed ~ ., data = longley))
vif(lm(mpg ~ wt + hp - 1, data = mtcars))
vif(glm(case ~ age + education + induced, family = binomial, data = infert))
vif(lm(mpg ~ wt * hp + qsec, data = mtcars), type = "predictor")
vif(lm(Sepal.Length ~ Sepal.Width * Species + Sepal.Width * Petal.Width + Petal.Length, data = iris), type = "predictor")
## aliases
alias(lm(mpg ~ wt + hp + I(wt/3 + 2 * hp) + I(1 - wt), data = mtcars))
alias(lm(mpg ~ wt, data = mtcars))
alias(aov(yield ~ block + N * P * K, data = npk))
## types II and III
fit <- lm(mpg ~ wt * factor(am) * hp + qsec, data = mtcars, weights = gear)
Anova(fit)
Anova(fit, type = "III")
Anova(lm(mpg ~ wt, data = mtcars, weights = gear), error = fit)
Anova(lm(breaks ~ wool * tension, data = warpbreaks, subset = breaks > 15, contrasts = list(wool = "contr.sum", tension = "contr.sum")), type = 3)
Anova(lm(mpg ~ factor(cyl)/wt, data = mtcars))
Anova(lm(mpg ~ 0 + factor(cyl) * factor(am), data = mtcars))
Anova(lm(mpg ~ 1, data = mtcars))
Anova(aov(log(Ozone) ~ factor(Month) + Wind, data = airquality))
Anova(lm(y ~ grade + lambda, data = mixed, weights = w))
## types II and III with aliased columns
Anova(lm(mpg ~ factor(cyl) * factor(gear), data = mtcars))
Anova(lm(mpg ~ wt + I(2 * wt) + hp, data = mtcars))
Anova(lm(mpg ~ wt + I(2 * wt) + hp, data = mtcars), type = 3, singular.ok = TRUE)
Anova(lm(yield ~ block + N * P * K, data = npk))
Anova(glm(carb ~ factor(cyl) * factor(gear), family = poisson, data = mtcars))
Anova(glm(carb ~ wt + I(2 * wt) + hp, family = poisson, data = mtcars))
## types II and III under a robust covariance
fit <- lm(mpg ~ wt * factor(cyl) + hp, data = mtcars)
Anova(fit, white.adjust = TRUE)
Anova(fit, type = 3, white.adjust = "hc0")
Anova(fit, vcov. = hccm)
## types II and III for glms
fit <- glm(carb ~ wt * factor(am), family = quasipoisson, data = mtcars)
Anova(fit)
Anova(fit, type = 3)
Anova(fit, test = "F")
Anova(fit, test.statistic = "F", type = 3)
Anova(fit, test = "F", error.estimate = "deviance")
Anova(fit, test = "F", error.estimate = "dispersion")
Anova(fit, test = "Wald")
Anova(fit, test = "Wald", type = 3)
Anova(glm(cbind(ncases, ncontrols) ~ agegp + tobgp * alcgp, family = binomial, data = esoph))
Anova(glm(mpg ~ wt * hp, data = mtcars), type = 3)
Anova(glm(mpg ~ wt * hp, family = Gamma, data = mtcars))
Anova(glm(carb ~ wt + offset(log(gear)), family = poisson, data = mtcars), test = "F")
## linear hypotheses
fit <- lm(mpg ~ wt * factor(am) + hp + I(drat^2 - 1), data = mtcars)
linearHypothesis(fit, "wt = 0")
linearHypothesis(fit, c("wt=2*hp + 1", "(Intercept) - 0.5 hp= 30", "wt:factor(am)1"))
linearHypothesis(fit, "wt + wt:factor(am)1 = -I(drat^2 - 1) - 3")$F #py: linearHypothesis(fit, "wt + wt:factor(am)1 = -I(drat^2 - 1) - 3")["F"]
linearHypothesis(fit, c(0, -1, 1, 1/3, 0, -2), -1.5, test = "Chisq")
linearHypothesis(fit, c("wt", "hp"), c(-3, 0))
linearHypothesis(fit, c("wt = 0", "hp = 0"), white.adjust = "hc1")
linearHypothesis(fit, "wt = 0", vcov = hccm(fit), test = "Chisq")
linearHypothesis(lm(mpg ~ wt + I(2 * wt) + hp, data = mtcars, weights = gear), "hp", singular.ok = TRUE)
linearHypothesis(glm(carb ~ wt + factor(cyl), family = poisson, data = mtcars), "factor(cyl)6 = 2 * factor(cyl)8")
linearHypothesis(glm(carb ~ wt + hp, family = quasipoisson, data = mtcars), c("wt", "hp"), test = "F")
## sandwich covariances
library(sandwich) #py:
fit <- lm(mpg ~ wt + I(2 * wt) + hp, data = mtcars, weights = gear)
vcovHC(fit)
vcovHC(fit, "HC0")
vcovHC(fit, "HC1")
vcovHC(fit, "HC2")
vcovHC(fit, "HC4")
vcovHC(fit, "HC4m")
vcovHC(fit, "HC5")
vcovHC(lm(dist ~ speed, data = cars), "const")
vcovHC(lm(Ozone ~ Wind, data = airquality, na.action = "na.exclude"))
hccm(lm(dist ~ speed, data = cars), "hc2")
vcovHC(glm(carb ~ wt, family = quasipoisson, data = mtcars))
vcovHC(glm(mpg ~ wt, family = Gamma, data = mtcars), "HC1")
## coefficient tests
library(sandwich) #py:
fit <- lm(mpg ~ wt + I(2 * wt) + hp, data = mtcars)
coeftest(fit)
coeftest(fit, vcovHC)
coeftest(fit, vcov = vcovHC, type = "HC1")
coeftest(fit, vcov. = vcovHC(fit, type = "HC0"), df = 10)
coeftest(glm(am ~ wt, family = binomial, data = mtcars), vcov = vcovHC)
fit <- lm(sr ~ ., data = LifeCycleSavings)
coeftest(fit, df = 0)
coefci(fit, vcov = vcovHC, level = 0.9)
confint(coeftest(fit, hccm), "pop15")
## printed aov fits
aov(breaks ~ wool * tension, data = warpbreaks)
aov(yield ~ block + N * P * K, data = npk)
aov(Ozone ~ factor(Month), data = airquality)
aov(len ~ 1, data = ToothGrowth)
aov(len ~ supp - 1, data = ToothGrowth)
aov(len ~ supp, data = ToothGrowth, contrasts = list(supp = "contr.sum"))
aov(len ~ supp, weights = dose, subset = dose > 0.5, data = ToothGrowth)
aov(mpg ~ wt, data = mtcars, subset = 2:3)
fit <- lm(count ~ spray, data = InsectSprays)
aov(fit)
## summaries of aov fits
fit <- aov(yield ~ block + N * P * K, data = npk)
summary(fit)
summary(fit, intercept = TRUE)
coef(fit)
confint(fit)
anova(fit)
summary(update(fit, . ~ block + N))
summary(aov(Ozone ~ factor(Month), data = airquality))
summary(aov(len ~ 1, data = ToothGrowth))
summary(aov(mpg ~ wt, data = mtcars, subset = 2:3))
summary(aov(Sepal.Length ~ Species, data = iris))
summary(aov(Area ~ Income + Frost, data = states))
summary.lm(aov(weight ~ group, data = PlantGrowth))
summary.aov(lm(weight ~ group, data = PlantGrowth))
## Tukey's comparisons as printed
TukeyHSD(aov(weight ~ group, data = PlantGrowth))
TukeyHSD(aov(breaks ~ wool * tension, data = warpbreaks), "tension", ordered = TRUE, conf.level = 0.9)
TukeyHSD(aov(count ~ spray, data = InsectSprays))
TukeyHSD(aov(len ~ supp * factor(dose), data = ToothGrowth))
## Tukey's comparisons in unbalanced designs [rtol 1e-4]
TukeyHSD(aov(Ozone ~ factor(Month), data = airquality))[[1]][, 1:3] #py: TukeyHSD(aov("Ozone ~ factor(Month)", data=airquality))["factor(Month)"].iloc[:, :3]
TukeyHSD(aov(y ~ flag + grade, data = mixed), "grade")$grade
TukeyHSD(aov(y ~ lambda + grade, data = mixed), "grade")$grade
TukeyHSD(aov(mpg ~ factor(gear) * factor(cyl), data = mtcars))[[3]] #py: TukeyHSD(aov("mpg ~ factor(gear) * factor(cyl)", data=mtcars))["factor(gear):factor(cyl)"]
TukeyHSD(aov(yield ~ block + N * P, data = npk, subset = -(1:3)))[[4]] #py: TukeyHSD(aov("yield ~ block + N * P", data=npk, subset="-(1:3)"))["N:P"]
## ridge regression
fit <- lm.ridge(mpg ~ wt + hp + factor(cyl), data = mtcars, lambda = c(0, 0.5, 2, 10)) #py: fit = lm_ridge("mpg ~ wt + hp + factor(cyl)", data=mtcars, lambda_=[0, 0.5, 2, 10])
fit
coef(fit)
fit$coef
fit$GCV
fit$scales
fit$xm
fit$ym
select(fit)
lm.ridge(Ozone ~ Wind + Temp + offset(Day), airquality, Month > 5, lambda = 1) #py: lm_ridge("Ozone ~ Wind + Temp + offset(Day)", airquality, "Month > 5", lambda_=1)
fit <- lm.ridge(Employed ~ GNP + Year + Population - 1, longley, lambda = 1:2) #py: fit = lm_ridge("Employed ~ GNP + Year + Population - 1", longley, lambda_=[1, 2])
fit
select(fit)
coef(lm.ridge(Employed ~ ., longley))
