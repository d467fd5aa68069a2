# %% [markdown]
# # Robust model selection
#
# What explains income per head in the 50 US states? `state.x77` has seven candidates, and one state
# unlike the others: Alaska is the richest, and more than twice the size of the next.

# %%
from rstep import *

states = dataset("state.x77")
classical = step(lm("Income ~ .", data=states), trace=0)
print(coef(summary(classical)))

# %% [markdown]
# ## One row misleads classical selection
#
# `step` keeps `Area`, and says that larger states are richer. The other 49 states say the opposite.

# %%
others = states.drop("Alaska")
print(coef(summary(step(lm("Income ~ .", data=others), trace=0))))

# %%
plot("Income ~ Area", data=states)
abline(lm("Income ~ Area", data=states))
abline(lm("Income ~ Area", data=others), lty=2)

# %% [markdown]
# MM regression of the same model needs no help to find that row: it gives Alaska a weight of 0.

# %%
fit = lmrob(formula(classical), data=states)
print(fit)
print(fit.rweights.nsmallest(3))

# %% [markdown]
# ## Step 1: a sequence and a short list
#
# `rbe` orders the terms by backward elimination on Winsorized correlations, which pull outlying points
# in to the bulk of the data.

# %%
ordered = rbe("Income ~ .", data=states)
print(ordered)

# %% [markdown]
# The learning curve is the robust R² as the terms enter in that order. It stops rising after two terms,
# and the short list takes two more to be safe.

# %%
curve = learning_curve(ordered)
print(curve)
plot(curve)

# %% [markdown]
# ## Step 2: every subset of the short list
#
# Each subset is scored by the held-out errors of MM fits, without the largest tenth of them. `two_step`
# runs both steps. `Area` reaches the short list, but predicts no better than the model without it.

# %%
out = two_step("Income ~ .", data=states, seed=1)
print(out)

# %% [markdown]
# The result works as its final `lmrob` fit does. Its standard errors take no account of the selection.

# %%
print(coef(summary(out)))
print(predict(out, {"Population": [5000], "HS Grad": [55]}, interval="prediction"))
