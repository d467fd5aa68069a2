# %% [markdown]
# # Checking a regression
#
# Ozone in New York, summer 1973: fit a model, find what is wrong with it, repair it and report it.

# %%
import matplotlib.pyplot as plt

from rstep import *

air = na_omit(dataset("airquality"))
fit = lm("Ozone ~ Solar.R + Wind + Temp", data=air)
summary(fit)

# %% [markdown]
# ## Residuals
#
# The residuals bend, and fan out as the fitted values grow. The tests agree with the pictures.

# %%
par(mfrow=[2, 2])
plot(fit)
plt.show()

# %%
ncvTest(fit)

# %%
shapiro_test(resid(fit))

# %% [markdown]
# ## Single days
#
# One day has far more ozone than the model allows. The marks show each measure that passes its customary limit.

# %%
outlierTest(fit)

# %%
summary(influence_measures(fit))

# %% [markdown]
# ## A power of the response
#
# The Box-Cox interval excludes both 1, the present model, and 0, the logarithm. It holds the fourth root.

# %%
par(mfrow=[1, 1])
profile = boxcox(fit)
plt.show()
profile

# %% [markdown]
# ## Curvature and interactions
#
# `step` prints its trace as it searches.

# %%
root = update(fit, "Ozone^0.25 ~ .")
chosen = step(root, scope="~ .^2 + I(Solar.R^2) + I(Wind^2) + I(Temp^2)", k=4.7)

# %% [markdown]
# A predictor is bound to be collinear with its own square, so `vif` takes each predictor with all of its terms.

# %%
vif(chosen, type="predictor")

# %%
avPlots(root)
plt.show()

# %% [markdown]
# ## Tests of the terms
#
# These p-values take no account of the search, so they flatter the terms that it chose.

# %%
Anova(chosen)

# %% [markdown]
# The days are in order, so serial correlation is worth a test. A sandwich covariance guards against what
# remains of the unequal variance.

# %%
dwtest(chosen)

# %%
coeftest(chosen, vcov=vcovHC)

# %% [markdown]
# ## The report

# %%
tidy(chosen, conf_int=True)

# %%
glance(chosen)

# %%
print(to_markdown(Anova(chosen), caption="Type II tests"))
