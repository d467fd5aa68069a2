## weights, an offset, a factor and an interaction
row <- function(f) { m <- lm(as.formula(paste("mpg ~ offset(qsec / 2) +", f)), mtcars, weights = carb); data.frame(terms = f, p = m$rank, SSE = deviance(m), AIC = extractAIC(m)[2], BIC = extractAIC(m, k = log(32))[2], PRESS = sum(rstandard(m, type = "predictive")^2)) } #py:
do.call(rbind, lapply(c("1", "factor(cyl)", "wt", "factor(cyl) + wt", "factor(cyl) + wt + factor(cyl):wt"), row)) #py: all_subsets("mpg ~ factor(cyl) * wt + offset(qsec / 2)", mtcars, weights="carb").table[["terms", "p", "SSE", "AIC", "BIC", "PRESS"]]
## no intercept
row <- function(f) { s <- summary(lm(as.formula(paste("breaks ~ 0 +", f)), warpbreaks)); data.frame(terms = f, p = s$df[1], R2 = s$r.squared, adjR2 = s$adj.r.squared) } #py:
do.call(rbind, lapply(c("0", "wool", "tension", "wool + tension"), row)) #py: all_subsets("breaks ~ 0 + wool + tension", warpbreaks).table[["terms", "p", "R2", "adjR2"]]
## logistic models [rtol 1e-6]
row <- function(f) { m <- glm(as.formula(paste("case ~", f)), binomial, infert); data.frame(terms = f, p = m$rank, deviance = deviance(m), AIC = AIC(m), BIC = BIC(m)) } #py:
models <- c("1", "education", "spontaneous", "induced", "education + spontaneous", "education + induced", "spontaneous + induced", "education + spontaneous + induced") #py:
do.call(rbind, lapply(models, row)) #py: all_subsets("case ~ education + spontaneous + induced", infert, family="binomial").table
## Gamma models, whose dispersion is estimated [rtol 1e-6]
row <- function(f) { m <- glm(as.formula(paste("Volume ~", f)), Gamma("log"), trees); data.frame(terms = f, p = m$rank, deviance = deviance(m), AIC = extractAIC(m)[2], BIC = extractAIC(m, k = log(31))[2]) } #py:
do.call(rbind, lapply(c("1", "Girth", "Height", "Girth + Height"), row)) #py: all_subsets(glm("Volume ~ .", Gamma("log"), trees)).table
