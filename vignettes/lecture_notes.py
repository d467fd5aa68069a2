# %% [markdown]
# # Model selection, from the table of all subsets to `step`
#
# This follows a chapter of lecture notes on variable selection in multiple regression, section by section, on the
# surgical unit data. Each comment gives the R line, and the rstep line follows it. The notes take log(Y) from a rounded
# column of their textbook, so their figures differ from these in the last digits.

# %%
import numpy as np

from rstep import *

surgical = dataset("surgical")

# %% [markdown]
# ## 1. Every subset of four predictors
#
# Four predictors give sixteen models. In R that table takes a loop over formulas.

# %%
# R: fit <- lm(log(Y) ~ X1 + X2 + X3 + X4, data = surgical)
fit = lm("log(Y) ~ X1 + X2 + X3 + X4", data=surgical)
# R: olsrr::ols_step_all_possible(fit)
subsets = all_subsets(fit)
print(subsets)

# %% [markdown]
# ## 2. R² and adjusted R²
#
# R² never falls when a predictor enters, so it can only rank models of one size. The adjusted form divides each sum of
# squares by its degrees of freedom, and peaks at X1, X2, X3.

# %%
three = subsets.best("adjR2")
print(formula(three))
# R: c(summary(three)$r.squared, summary(three)$adj.r.squared)
print(summary(three).r_squared, summary(three).adj_r_squared)

# %% [markdown]
# ## 3. Mallows' Cp
#
# Cp measures a model's SSE in units of the full model's error variance. A model that misses nothing has a Cp near its
# number of coefficients; one that misses something lies far above.

# %%
# R: extractAIC(three, scale = sigma(fit)^2)
print(extractAIC(three, scale=sigma(fit) ** 2))
# R: summary(leaps::regsubsets(log(Y) ~ X1 + X2 + X3 + X4, data = surgical))$cp
print(summary(regsubsets("log(Y) ~ X1 + X2 + X3 + X4", data=surgical)).cp)

# %% [markdown]
# ## 4 and 5. AIC and BIC
#
# Both add a price for each coefficient to n log(SSE/n): 2 for AIC, log(n) for BIC. `AIC(fit)` differs from this form by
# a constant, which changes no choice.

# %%
# R: extractAIC(three)
print(extractAIC(three))
# R: extractAIC(three, k = log(54))
print(extractAIC(three, k=np.log(54)))
print(formula(subsets.best("AIC")), formula(subsets.best("BIC")), sep="\n")

# %% [markdown]
# ## 6. PRESS and cross-validation
#
# Predict each patient from the other 53 and add up the squared errors: that is PRESS, and the CV value is PRESS/n.

# %%
# R: sum(rstandard(three, type = "predictive")^2)
print(press(three))

# %% [markdown]
# Example 6.1 sets the model of X1 to X5 against the five that lack one of them. The notes' CV values come from other
# data, but the method is this one.

# %%
# R: five <- lm(log(Y) ~ X1 + X2 + X3 + X4 + X5, data = surgical)
five = lm("log(Y) ~ X1 + X2 + X3 + X4 + X5", data=surgical)
# R: update(five, . ~ . - X5), and so on
candidates = {"all": five} | {f"no {x}": update(five, f". ~ . - {x}") for x in labels(five)}
# R: boot::cv.glm(surgical, glm(formula(five), data = surgical))$delta[1], for each model
print(cv(candidates))

# %% [markdown]
# Leaving out every pair of patients, or a tenth of them at a time, tells the same story.

# %%
print(cv(candidates, m=2).table["CV"])
# R: set.seed(1); folds <- sample(rep(1:10, length.out = 54)), and a loop
set_seed(1)
print(cv(candidates, K=10).table["CV"])

# %% [markdown]
# ## 7. Searching
#
# Eight predictors give 256 models, and forty give a trillion. A search moves one term at a time: forwards from nothing,
# backwards from everything, or both ways. A move may be judged by a test or by how well the model predicts.

# %%
# R: empty <- lm(log(Y) ~ 1, data = surgical); full <- lm(log(Y) ~ ., data = surgical)
empty = lm("log(Y) ~ 1", data=surgical)
full = lm("log(Y) ~ .", data=surgical)
# R: add1(empty, formula(full), test = "F"), update, and again
print(formula(step(empty, full, direction="forward", criterion="F", enter=0.05, trace=0)))
# R: drop1(full, test = "F"), update, and again
print(formula(step(full, direction="backward", criterion="F", remove=0.15, trace=0)))
# R has no counterpart.
print(formula(step(empty, full, direction="both", criterion="PRESS", trace=0)))

# %% [markdown]
# ## 8. `step`, and Example 8.1
#
# The notes label both results BIC; the first is AIC's.

# %%
# R: step(full, direction = c("both", "backward", "forward"), steps = 1000, k = 2)
by_aic = step(full, direction=["both", "backward", "forward"], steps=1000, k=2)
# R: step(full, direction = "both", k = log(54), trace = 0)
by_bic = step(full, direction="both", k=np.log(54), trace=0)
print(formula(by_aic), formula(by_bic), sep="\n")

# %% [markdown]
# The chosen model has seen every patient, so its own CV value flatters it. Choosing anew in each fold is fair.

# %%
print(cv(full, select="step"))
print("PRESS/n of the model that AIC chose:", press(by_aic) / 54)
