## a table of weights by group
group <- gl(2, 5, 10, labels = c("Ctl", "Trt"))
weight <- c(4.2, 5.6, 5.2, 6.1, 4.5, 4.8, 4.2, 4.4, 3.6, 5.9)
summary(lm(weight ~ group - 1))
contrasts(group)
contrasts(esoph$alcgp)
## transforms outside a formula
levels(cut(mtcars$wt, 3))
bins <- cut(mtcars$hp, c(50, 100, 200, 400), right = FALSE)
coef(lm(mtcars$mpg ~ bins))
as.vector(scale(trees$Girth)) #py: scale(trees["Girth"])
scale(trees)
unclass(poly(cars$speed, 3))[, 1:3] #py: poly(cars["speed"], 3)
unclass(ns(cars$speed, df = 3))[, 1:3] #py: ns(cars["speed"], df=3)
unclass(bs(cars$speed, knots = 15))[, 1:4] #py: bs(cars["speed"], knots=15)
lowess(mtcars$wt, mtcars$mpg, f = 0.5)$y
## a model inside the weights
fit <- lm(dist ~ speed, data = cars)
lm(dist ~ speed, data = cars, weights = 1/lm(abs(fit$residuals) ~ fit$fitted.values)$fitted.values^2)
## rows by name, and lags
coef(lm(mpg ~ wt, data = mtcars, subset = !(rownames(mtcars) %in% c("Fiat 128", "Valiant"))))
coef(lm(tail(Employed, -1) ~ head(Employed, -1), data = longley))
coef(lm(mpg ~ C(factor(cyl), base = 3), data = mtcars))
## shortened argument names
fit <- lm(dist ~ speed, data = cars, weight = 1/speed) #py: fit = lm("dist ~ speed", data=cars, weight="1/speed")
fit
predict(fit, new = data.frame(speed = 12), int = "conf")
pt(2, 10, lower = FALSE)
set.seed(5)
sample(10, 4, rep = TRUE)
## the bootstrap
slopes <- function(data, index) coef(lm(mpg ~ wt, data = data, subset = index)) #py: slopes = lambda data, index: coef(lm("mpg ~ wt", data=data, subset="index"))
set.seed(1)
boot(mtcars, slopes, R = 50)
