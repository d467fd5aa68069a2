## linear fits
library(broom) #py:
fit <- lm(mpg ~ wt + I(2 * wt) + hp, data = mtcars)
empty <- lm(mpg ~ 1, data = mtcars)
as.data.frame(tidy(fit)) #py: tidy(fit)
as.data.frame(tidy(fit, conf.int = TRUE, conf.level = 0.9)) #py: tidy(fit, conf_int = True, conf_level = 0.9)
as.data.frame(tidy(summary(fit))) #py: tidy(summary(fit))
as.data.frame(glance(fit)) #py: glance(fit)
as.data.frame(glance(summary(fit))) #py: glance(summary(fit))
as.data.frame(glance(empty)) #py: glance(empty)
as.data.frame(tidy(anova(fit))) #py: tidy(anova(fit))
as.data.frame(tidy(anova(empty, fit))) #py: tidy(anova(empty, fit))
as.data.frame(glance(anova(empty, fit))) #py: glance(anova(empty, fit))
as.data.frame(tidy(Anova(fit))) #py: tidy(Anova(fit))
as.data.frame(tidy(drop1(fit, test = "F"))) #py: tidy(drop1(fit, test = "F"))
as.data.frame(tidy(coeftest(empty), conf.int = TRUE)) #py: tidy(coeftest(empty), conf_int = True)
## augmented linear fits
library(broom) #py:
fit <- lm(log(mpg) ~ wt + hp, data = mtcars)
gaps <- lm(Ozone ~ Wind, data = airquality, na.action = "na.exclude")
weighted <- lm(dist ~ speed, data = cars, weights = 1/speed)
new <- data.frame(wt = c(2, 3), hp = c(100, 200))
as.data.frame(augment(fit)) #py: augment(fit)
as.data.frame(augment(fit, se_fit = TRUE, interval = "prediction")) #py: augment(fit, se_fit = True, interval = "prediction")
as.data.frame(augment(fit, mtcars)) #py: augment(fit, mtcars)
as.data.frame(augment(fit, newdata = new, interval = "confidence", conf.level = 0.9)) #py: augment(fit, newdata = new, interval = "confidence", conf_level = 0.9)
as.data.frame(augment(fit, newdata = mtcars)) #py: augment(fit, newdata = mtcars)
as.data.frame(augment(gaps, airquality)) #py: augment(gaps, airquality)
as.data.frame(augment(weighted)) #py: augment(weighted)
## glms [rtol 1e-6]
library(broom) #py:
fit <- glm(carb ~ wt, family = poisson, data = mtcars)
empty <- update(fit, . ~ 1)
as.data.frame(tidy(fit, exponentiate = TRUE)) #py: tidy(fit, exponentiate = True)
as.data.frame(glance(fit)) #py: glance(fit)
as.data.frame(augment(fit, se_fit = TRUE)) #py: augment(fit, se_fit = True)
as.data.frame(augment(fit, type.predict = "response", type.residuals = "pearson")) #py: augment(fit, type_predict = "response", type_residuals = "pearson")
as.data.frame(augment(fit, newdata = mtcars)) #py: augment(fit, newdata = mtcars)
as.data.frame(tidy(anova(fit))) #py: tidy(anova(fit))
as.data.frame(tidy(anova(empty, fit))) #py: tidy(anova(empty, fit))
as.data.frame(tidy(Anova(fit))) #py: tidy(Anova(fit))
as.data.frame(tidy(drop1(fit, test = "Chisq"))) #py: tidy(drop1(fit, test = "Chisq"))
as.data.frame(tidy(linearHypothesis(fit, "wt"))) #py: tidy(linearHypothesis(fit, "wt"))
## profile limits [rtol 1e-3]
library(broom) #py:
fit <- glm(carb ~ wt, family = poisson, data = mtcars)
as.data.frame(tidy(fit, conf.int = TRUE, exponentiate = TRUE)) #py: tidy(fit, conf_int = True, exponentiate = True)
## aov fits [rtol 1e-5]
library(broom) #py:
fit <- aov(breaks ~ wool + tension, data = warpbreaks)
as.data.frame(tidy(fit)) #py: tidy(fit)
as.data.frame(glance(fit)) #py: glance(fit)
as.data.frame(tidy(TukeyHSD(fit))) #py: tidy(TukeyHSD(fit))
## tests
library(broom) #py:
fit <- lm(mpg ~ wt + hp, data = mtcars)
a <- t.test(len ~ supp, data = ToothGrowth)
b <- cor.test(cars$speed, cars$dist)
set.seed(2)
as.data.frame(tidy(bptest(fit))) #py: tidy(bptest(fit))
as.data.frame(tidy(dwtest(fit))) #py: tidy(dwtest(fit))
as.data.frame(glance(shapiro.test(resid(fit)))) #py: glance(shapiro_test(resid(fit)))
as.data.frame(tidy(a)) #py: tidy(a)
as.data.frame(tidy(b)) #py: tidy(b)
as.data.frame(tidy(durbinWatsonTest(fit))) #py: tidy(durbinWatsonTest(fit))
as.data.frame(tidy(linearHypothesis(fit, c("wt = 1", "hp")))) #py: tidy(linearHypothesis(fit, ["wt = 1", "hp"]))
## ridge fits
library(broom) #py:
fit <- lm.ridge(mpg ~ wt + hp + qsec, mtcars, lambda = 1:2) #py: fit = lm_ridge("mpg ~ wt + hp + qsec", mtcars, lambda_=[1, 2])
as.data.frame(tidy(fit)) #py: tidy(fit)
as.data.frame(glance(fit)) #py: glance(fit)
