# %% [markdown]
# # Choosing a logistic regression
#
# `infert` has 83 women with secondary infertility and 165 controls. Which parts of their histories tell them apart?
# The study was matched; as in R's own example, this analysis ignores that.

# %%
import numpy as np
import pandas as pd

from rstep import *

infert = dataset("infert")
full = glm("case ~ age + parity + education + spontaneous + induced", family=binomial, data=infert)
print(summary(full))

# %% [markdown]
# Education has three levels, so it is tested, and moves, as one term with two degrees of freedom.

# %%
print(drop1(full, test="LRT"))

# %% [markdown]
# ## Stepwise, and every subset

# %%
by_aic = step(full)
by_bic = step(full, k=np.log(nobs(full)), trace=0)
print(anova(by_bic, by_aic, test="Chisq"))

# %% [markdown]
# Five terms give only 32 models, so we can check that the search missed nothing.

# %%
print(all_subsets(full))

# %% [markdown]
# ## What the model says
#
# Odds ratios with profile-likelihood limits, and the fitted probability for two histories.

# %%
print(np.exp(confint(by_bic).assign(ratio=coef(by_bic))))
histories = pd.DataFrame({"parity": [2, 2], "spontaneous": [0, 2], "induced": [0, 0]})
print(predict(by_bic, histories, type="response"))

# %% [markdown]
# ## How well it predicts
#
# The share of women misclassified, on the same ten folds; then the same for the whole selection, redone in each fold.


# %%
def misclassified(y, probability):
    return abs(y - probability) > 0.5


print(cv({"full": full, "AIC": glm(formula(by_aic), binomial, infert)}, K=10, seed=1, cost=misclassified))
print(cv(full, K=10, seed=1, cost=misclassified, select="step", criterion="BIC"))

# %% [markdown]
# ## From and to statsmodels

# %%
import statsmodels.formula.api as smf

results = smf.logit("case ~ age + parity + spontaneous + induced", infert).fit(disp=0)
print(step(results, criterion="BIC", trace=0).to_statsmodels().params)
