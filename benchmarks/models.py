"""lm, glm, step and cross-validation beside R: python benchmarks/models.py [words of the labels to run]"""

import tracemalloc
from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Case, ar_design, compare

from rstep import lm, step, summary

FIT = 'lm("y ~ .", d)', "lm(y ~ ., d)"
LOGISTIC = 'glm("y ~ .", binomial, d)', "glm(y ~ ., binomial, d)"


def binary(rows: int, predictors: int) -> pd.DataFrame:
    data = ar_design(rows, predictors)
    return data.assign(y=(data["y"] + np.random.default_rng(2).logistic(size=rows) > 0).astype(float))


def with_factors(rows: int, predictors: int) -> pd.DataFrame:
    """Every third predictor is cut into four levels."""
    data = ar_design(rows, predictors)
    return data.assign(**{name: pd.qcut(data[name], 4, list("abcd")) for name in data.columns[:-1:3]})


def cases() -> Iterator[Case]:
    ours, theirs = FIT
    for size in [(54, 8), (100_000, 30)]:
        yield Case(
            "lm and printed summary",
            ar_design(*size),
            f"print(summary({ours}))",
            f"print(summary({theirs}))",
        )
    yield Case("lm and step, trace printed", ar_design(54, 8), f"step({ours})", f"step({theirs})")
    for size in [(1000, 30), (100_000, 30), (5000, 100)]:
        yield Case(
            "lm and step, trace=0",
            ar_design(*size),
            f"step({ours}, trace=0)",
            f"step({theirs}, trace=0)",
        )
    for size in [(1000, 30), (5000, 100)]:
        yield Case(
            "forward step",
            ar_design(*size),
            f'step(lm("y ~ 1", d), formula({ours}), direction="forward", trace=0)',
            f'step(lm(y ~ 1, d), formula({theirs}), direction="forward", trace=0)',
        )
        both = 'step({}, direction="both", trace=0)'
        yield Case("step both ways", ar_design(*size), both.format(ours), both.format(theirs))
    for size in [(1000, 30), (20_000, 30)]:
        yield Case(
            "step with factors", with_factors(*size), f"step({ours}, trace=0)", f"step({theirs}, trace=0)"
        )
    yield Case(
        "step to interactions",
        with_factors(2000, 12),
        f'step({ours}, "~ .^2", trace=0)',
        f"step({theirs}, ~ .^2, trace=0)",
    )
    ours, theirs = LOGISTIC
    for size in [(100, 5), (100_000, 30)]:
        yield Case(
            "glm and printed summary", binary(*size), f"print(summary({ours}))", f"print(summary({theirs}))"
        )
    for size in [(1000, 30), (100_000, 30)]:
        yield Case(
            "glm and step, trace=0",
            binary(*size),
            f"step({ours}, trace=0)",
            f"step({theirs}, trace=0)",
        )


def peak_memory() -> None:
    data = ar_design(1_000_000, 50)
    tracemalloc.start()
    repr(summary(step(lm("y ~ .", data), trace=0)))
    extra = tracemalloc.get_traced_memory()[1] / data.memory_usage().sum()
    print(
        f"\nlm, step and summary at 1,000,000 × 50: peak memory {1 + extra:.2f} times the frame's, frame included"
    )


if __name__ == "__main__":
    compare(cases())
    peak_memory()
