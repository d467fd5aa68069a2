"""Searches on unusual shapes: very many candidates, very many levels, subsets of a glm, and a very small problem.

    python benchmarks/shapes.py [words that pick cases]

The word "memory" picks the peak that a search allocates, beyond its data.
"""

import sys
import tracemalloc

import numpy as np
import pandas as pd
from harness import Case, ar_design, compare
from tabulate import tabulate

from rstep import lm, step


def binary(rows: int, predictors: int, signal: float) -> pd.DataFrame:
    data = ar_design(rows, predictors, signal=signal)
    return data.assign(y=(data["y"] + np.random.default_rng(2).logistic(size=rows) > 0).astype(float))


def factors(rows: int, count: int) -> pd.DataFrame:
    """Ten-level factors, of which seven and two of their interactions matter."""
    draws = np.random.default_rng(3)
    codes = draws.integers(10, size=(count, rows))
    y = sum(draws.normal(size=10)[each] for each in codes[:7]) + draws.normal(size=rows)
    y += sum(draws.normal(size=(10, 10))[codes[j], codes[j + 1]] for j in (0, 2))
    return pd.DataFrame({f"f{j}": pd.Categorical(each) for j, each in enumerate(codes)}).assign(y=y)


def with_many_levels(rows: int, levels: int) -> pd.DataFrame:
    data = ar_design(rows, 4)
    data.insert(0, "g", pd.Categorical(np.random.default_rng(4).permutation(rows) % levels))
    return data


SCOPE = 'scope = "~" + "+".join(d.columns[:-1])'
R_SCOPE = "scope <- reformulate(setdiff(names(d), 'y'))"
FORMULAS = """
from itertools import combinations
names = d.columns[:-1]
formulas = ["y ~ " + "+".join(["1", *some]) for k in range(len(names) + 1) for some in combinations(names, k)]
"""
R_FORMULAS = """
v <- setdiff(names(d), "y")
formulas <- apply(expand.grid(rep(list(c(FALSE, TRUE)), length(v))), 1, function(m) reformulate(c("1", v[m]), "y"))
"""


def from_empty(label: str, data: pd.DataFrame, python: str, r: str | None) -> Case:
    return Case(label, data, python, r, SCOPE, R_SCOPE)


def cases() -> list[Case]:
    pairs = factors(3000, 21)
    levels = with_many_levels(2000, 500)
    return [
        from_empty(
            "step over all pairs of ten-level factors",
            pairs,
            'step(lm("y ~ 1", d), f"~ ({scope[1:]})^2", k=8, trace=0)',
            "step(lm(y ~ 1, d), update(scope, ~ .^2), k = 8, trace = 0)",
        ),
        from_empty(
            "Poisson step over all pairs of ten-level factors",
            pairs.assign(y=np.random.default_rng(5).poisson(np.exp(pairs["y"] / 8)).astype(float)),
            'step(glm("y ~ 1", poisson, d), f"~ ({scope[1:]})^2", k=8, trace=0)',
            "step(glm(y ~ 1, poisson, d), update(scope, ~ .^2), k = 8, trace = 0)",
        ),
        from_empty(
            "five forward logistic steps",
            binary(200, 1500, 0.004),
            'step(glm("y ~ 1", binomial, d), scope, direction="forward", steps=5, trace=0)',
            'step(glm(y ~ 1, binomial, d), scope, direction = "forward", steps = 5, trace = 0)',
        ),
        from_empty(
            "forward logistic steps by BIC, up to separation",
            binary(200, 1500, 0.004),
            'step(glm("y ~ 1", binomial, d), scope, direction="forward", k=np.log(200), trace=0)',
            'step(glm(y ~ 1, binomial, d), scope, direction = "forward", k = log(200), trace = 0)',
        ),
        from_empty(
            "ten forward steps",
            ar_design(100, 9900, signal=0.001),
            'step(lm("y ~ 1", d), scope, direction="forward", steps=10, trace=0)',
            None,
        ),
        Case("step by PRESS", ar_design(1000, 60), 'step(lm("y ~ .", d), criterion="PRESS", trace=0)', None),
        Case(
            "step by CV", ar_design(1000, 60), 'step(lm("y ~ .", d), criterion="CV", seed=1, trace=0)', None
        ),
        Case(
            "best logistic subsets (a loop of glm)",
            binary(1000, 10, 1 / 3),
            'all_subsets("y ~ .", d, family=binomial, nbest=1)',
            "sapply(formulas, function(f) deviance(glm(f, binomial, d)))",
            r_setup=R_FORMULAS,
        ),
        Case(
            "best logistic subsets",
            binary(1000, 25, 1 / 3),
            'all_subsets("y ~ .", d, family=binomial, nbest=1)',
            None,
        ),
        Case(
            "all subsets with a 500-level factor (a loop of lm)",
            levels,
            'all_subsets("y ~ .", d).table',
            "sapply(formulas, function(f) deviance(lm(f, d)))",
            r_setup=R_FORMULAS,
        ),
        Case(
            "rstep's own loop of lm with a 500-level factor",
            levels,
            "[deviance(lm(f, d)) for f in formulas]",
            None,
            python_setup=FORMULAS,
        ),
        Case(
            "regsubsets and its summary (leaps)",
            ar_design(54, 8),
            'summary(regsubsets("y ~ .", d))',
            "summary(regsubsets(y ~ ., d))",
            r_package="leaps",
        ),
    ]


def peak_memory(candidates: int, criterion: str) -> list[str]:
    data = ar_design(100, candidates, signal=0.001)
    scope = "~" + "+".join(data.columns[:-1])
    tracemalloc.start()
    step(lm("y ~ 1", data), scope, direction="forward", steps=2, trace=0, criterion=criterion)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sizes = [f"{size / 1e6:.0f} MB" for size in (8 * data.size, peak)]
    return [f"two forward steps by {criterion}", f"100 × {candidates:,}", *sizes]


if __name__ == "__main__":
    compare(cases())
    if not sys.argv[1:] or "memory" in sys.argv:
        rows = [peak_memory(count, name) for name in ("AIC", "PRESS") for count in (4950, 9900)]
        print("\n" + tabulate(rows, ["call", "rows × predictors", "data", "peak memory"], "github"))
