"""Penalized fits and regression on components beside R's glmnet and pls.

python benchmarks/penalized.py [WORD...]
"""

from collections.abc import Iterator

import numpy as np
from harness import Case, ar_design, compare

PYTHON = 'x = d.drop(columns="y").to_numpy()\ny = d["y"].to_numpy()'
R = 'library(glmnet); x <- as.matrix(d[names(d) != "y"]); y <- d$y'
# The label, rows, predictors, family and alpha.
PATHS = (
    ("cv_glmnet", 1_000, 100, "gaussian", 1),
    ("cv_glmnet, tall", 100_000, 50, "gaussian", 1),
    ("cv_glmnet, wide", 200, 5_000, "gaussian", 1),
    ("cv_glmnet, logistic", 1_000, 100, "binomial", 1),
    ("cv_glmnet, Poisson", 1_000, 100, "poisson", 1),
    ("cv_glmnet, ridge", 1_000, 100, "gaussian", 0),
    ("cv_glmnet, elastic net", 1_000, 100, "gaussian", 0.5),
    ("cv_glmnet, wide ridge", 200, 5_000, "gaussian", 0),
    ("cv_glmnet, wide elastic net", 200, 5_000, "gaussian", 0.5),
    ("cv_glmnet, wide logistic", 200, 5_000, "binomial", 1),
)


def cases() -> Iterator[Case]:
    for label, rows, predictors, family, alpha in PATHS:
        data = ar_design(rows, predictors, signal=min(1 / 3, 20 / predictors))
        draws = np.random.default_rng(1)
        if family == "binomial":
            data["y"] = (data["y"] + draws.logistic(size=rows) > 0).astype(float)
        if family == "poisson":
            data["y"] = draws.poisson(np.exp(data["y"] / 4)).astype(float)
        arguments = f'(x, y, family="{family}", alpha={alpha})'
        yield Case(label, data, f"cv_glmnet{arguments}", f"cv.glmnet{arguments}", PYTHON, R, "glmnet")
    for name in ("pcr", "plsr"):
        for rows, predictors in ((263, 19), (10_000, 50)):
            python = f'{name}("y ~ .", data=d, scale=True, validation="CV")'
            r = f'pls::{name}(y ~ ., data = d, scale = TRUE, validation = "CV")'
            yield Case(name, ar_design(rows, predictors), python, r, r_package="pls")


if __name__ == "__main__":
    compare(cases())
