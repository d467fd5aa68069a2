"""What is done with a fit, beside R: python benchmarks/workflow.py [words of the labels to run]"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Case, ar_design, compare

MODEL = "y ~ x1 * g + poly(x2, 2) + log(abs(x3)) + x4 + x5"
SETUP = f"""
fit = lm("{MODEL}", d); small = update(fit, ". ~ . - x4 - x5")
logistic = glm("I(y > 0) ~ x1 + x2 + x3 + g", binomial, d)
def slopes(data, index): return coef(lm("y ~ x1", data, subset="index"))
"""
R_SETUP = f"""
library(splines); library(boot); fit <- lm({MODEL}, d); small <- update(fit, . ~ . - x4 - x5)
logistic <- glm(I(y > 0) ~ x1 + x2 + x3 + g, binomial, d)
slopes <- function(data, index) coef(lm(y ~ x1, data, subset = index))
"""
# Each call in rstep, and in R if it reads otherwise there.
CALLS = [
    (f'lm("{MODEL}", d)', f"lm({MODEL}, d)"),
    ('lm("y ~ ns(x1, 5) + bs(x2, 6) + cut(x3, 4)", d)', "lm(y ~ ns(x1, 5) + bs(x2, 6) + cut(x3, 4), d)"),
    (
        'lm("y ~ x1 + x2", d, subset="x3 > 0", weights="x4^2")',
        "lm(y ~ x1 + x2, d, subset = x3 > 0, weights = x4^2)",
    ),
    ('update(fit, ". ~ . + x6")', "update(fit, . ~ . + x6)"),
    *[
        (call, None)
        for call in ("print(anova(fit))", "print(anova(small, fit))", "confint(fit)", "vcov(fit)")
    ],
    *[(call, None) for call in ("coef(fit)", "resid(fit)", "AIC(fit)", "predict(fit, d)")],
    ('predict(fit, d, interval="prediction")', None),
    ('predict(fit, type="terms")', None),
    ("model_matrix(fit)", "model.matrix(fit)"),
    (f'model_frame("{MODEL}", d)', f"model.frame({MODEL}, d)"),
    ('print(drop1(fit, test="F"))', None),
    ('print(add1(fit, "~ . + x6 + x4:g"))', "print(add1(fit, ~ . + x6 + x4:g))"),
    ("press(fit)", 'sum(rstandard(fit, type = "predictive")^2)'),
    *[
        (call, None)
        for call in ("print(anova(logistic))", 'print(drop1(logistic, test="LRT"))', "confint(logistic)")
    ],
    ('predict(logistic, d, type="response")', None),
    ("cv_glm(d, logistic, K=5)", "cv.glm(d, logistic, K = 5)"),
    ("cv(logistic, K=5)", "cv.glm(d, logistic, K = 5)"),
    ("boot(d, slopes, 20)", None),
    *[(f'{name}(d["x1"], 4)', f"{name}(d$x1, 4)") for name in ("cut", "poly", "ns")],
    ('scale(d["x1"])', "scale(d$x1)"),
]


def cases() -> Iterator[Case]:
    for rows in (200, 200_000):
        data = ar_design(rows, 6, seed=7).assign(
            g=pd.Categorical.from_codes(np.arange(rows) % 5, list("abcde"))
        )
        for ours, theirs in CALLS:
            yield Case(ours.replace(MODEL, "..."), data, ours, theirs or ours, None, SETUP, R_SETUP)


if __name__ == "__main__":
    compare(cases())
