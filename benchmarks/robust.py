"""Robust fits, correlations and robust selection, beside R. Words on the command line pick cases."""

import numpy as np
import pandas as pd
from harness import Case, ar_design, compare

WINSORIZED_MATRIX = """
z <- robStandardize(as.matrix(d)); r <- diag(ncol(z))
for (j in 2:ncol(z)) for (k in 1:(j - 1)) r[j, k] <- r[k, j] <- corHuber(z[, j], z[, k], standardized = TRUE)
"""
SUBSET_LOOP = """
x <- as.matrix(d[, -ncol(d)]); fold <- sample(rep(1:5, length.out = nrow(d))); control <- lmrob.control(cov = "none")
sapply(1:(2^ncol(x) - 1), function(code) {
  z <- cbind(1, x[, bitwAnd(code, 2^(seq_len(ncol(x)) - 1)) > 0]); e <- d$y
  for (k in 1:5) {
    fit <- lmrob.fit(z[fold != k, ], d$y[fold != k], control, bare.only = TRUE)
    e[fold == k] <- d$y[fold == k] - z[fold == k, ] %*% fit$coefficients
  }
  mean(sort(e^2)[1:(0.9 * nrow(d))])
})
"""


def spoiled(rows: int, predictors: int) -> pd.DataFrame:
    """One response in twenty is an outlier."""
    frame = ar_design(rows, predictors)
    return frame.assign(y=frame["y"] + 15 * (np.arange(rows) % 20 == 0))


def with_gaps(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.mask(np.random.default_rng(1).random(frame.shape) < 0.01)


def cases():
    lmrob = 'print(summary(lmrob("y ~ .", data=d)))', "print(summary(lmrob(y ~ ., data = d)))"
    for rows, predictors in [(50, 4), (2000, 20), (100_000, 10)]:
        yield Case("lmrob and printed summary", spoiled(rows, predictors), *lmrob, r_package="robustbase")
    rlm = 'print(summary(rlm("y ~ .", data=d)))', "print(summary(rlm(y ~ ., data = d)))"
    for rows, predictors in [(50, 4), (100_000, 10)]:
        yield Case("rlm and printed summary", spoiled(rows, predictors), *rlm, r_package="MASS")
    yield Case(
        "ltsreg", spoiled(2000, 10), 'ltsreg("y ~ .", data=d)', "ltsreg(y ~ ., data = d)", r_package="MASS"
    )
    winsorized = 'cor(d, method="winsorized")', WINSORIZED_MATRIX
    yield Case("Winsorized correlation matrix", spoiled(2280, 73), *winsorized, r_package="robustHD")
    large = ar_design(1_000_000, 9)
    yield Case("cor", large, "cor(d)", "cor(d)")
    yield Case("cor, pairwise", with_gaps(large), 'cor(d, use="pairwise")', 'cor(d, use = "pairwise")')
    yield Case("cor, complete rows", with_gaps(large), 'cor(d, use="complete")', 'cor(d, use = "complete")')
    yield Case("cor, Spearman", large, 'cor(d, method="spearman")', 'cor(d, method = "spearman")')
    yield Case("cor, Kendall", ar_design(2000, 9), 'cor(d, method="kendall")', 'cor(d, method = "kendall")')
    one_split = 'robust_cv("y ~ .", data=d, repeats=1, seed=1)'
    yield Case(
        "robust_cv, 255 subsets, one split",
        spoiled(100, 8),
        one_split,
        SUBSET_LOOP,
        r_package="robustbase",
    )
    yield Case(
        "robust_cv, 4,095 subsets, one split",
        spoiled(100, 12),
        one_split,
        SUBSET_LOOP,
        r_package="robustbase",
    )
    yield Case("robust_cv, 65,535 subsets, one split", spoiled(100, 16), one_split, None)
    for rows, predictors in [(100, 40), (3488, 30), (2280, 73)]:
        yield Case(
            "two_step, m=8", spoiled(rows, predictors), 'two_step("y ~ .", data=d, m=8, seed=1).model', None
        )
    for rows, predictors in [(150, 20), (2000, 20), (80, 120)]:
        yield Case(
            "two_step at its defaults",
            spoiled(rows, predictors),
            'two_step("y ~ .", data=d, seed=1).model',
            "rlars(y ~ ., data = d, sMax = min(ncol(d) - 1, nrow(d) %/% 4))",
            r_package="robustHD",
        )


if __name__ == "__main__":
    compare(cases())
