# %% [markdown]
# # Stepwise selection on the surgical unit data
#
# Kutner and colleagues' study follows 54 patients after a liver operation. Y is the survival time; X1 to X4 are
# clinical scores, X5 is age, X6 sex, and X7 and X8 mark moderate and heavy drinking.

# %%
import numpy as np

from rstep import *

surgical = dataset("surgical")
fit = lm("log(Y) ~ .", data=surgical)

# %% [markdown]
# ## By AIC
#
# In R: `summary(step(fit, direction = "both", k = 2))`

# %%
by_aic = step(fit, direction="both", k=2)
print(summary(by_aic))

# %% [markdown]
# ## By BIC
#
# A coefficient now costs log(54), about 4, instead of 2, and age and sex no longer pay for themselves.

# %%
by_bic = step(fit, direction="both", k=np.log(54))
print(summary(by_bic))

# %%
print("AIC keeps", formula(by_aic))
print("BIC keeps", formula(by_bic))
