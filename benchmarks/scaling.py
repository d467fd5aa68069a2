"""How time and memory grow from 50,000 to 500,000 rows: python benchmarks/scaling.py"""

import time
import tracemalloc
import warnings

import numpy as np
import pandas as pd
from harness import ar_design
from tabulate import tabulate

SETUP = 'from rstep import *; fit = lm("y ~ .", d); logistic = glm("I(y > 0) ~ .", binomial, d)'
CALLS = [
    'summary(lm("y ~ . + ns(x1, 4):g", d))',
    'step(fit, "~ .^2", trace=0, criterion="BIC")',
    'step(fit, criterion="PRESS", trace=0)',
    'step(fit, criterion="CV", trace=0, seed=1)',
    "step(logistic, trace=0)",
    'predict(fit, d, interval="prediction")',
    "all_subsets(fit)",
    'regsubsets("y ~ .", d)',
    "cv(fit)",
    "cv(fit, K=10, seed=1)",
    'cv(fit, K=5, seed=1, select="step")',
    "influence_measures(fit)",
    "dwtest(fit)",
    'summary(lmrob("y ~ .", d))',
    'rbe("y ~ .", d)',
    'robust_cv("y ~ x1 + x2 + x3", d, repeats=1, seed=1)',
]


def measure(call: str, rows: int) -> np.ndarray:
    """Seconds, and the peak of the bytes that Python and NumPy allocate."""
    groups = pd.Categorical.from_codes(np.arange(rows) % 4, list("abcd"))
    namespace = {"d": ar_design(rows, 6, signal=1).assign(g=groups)}
    exec(f"{SETUP}; {call}", namespace)
    start = time.perf_counter()
    exec(call, namespace)
    seconds = time.perf_counter() - start
    tracemalloc.start()
    exec(call, namespace)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    table = []
    for call in CALLS:
        small, large = measure(call, 50_000), measure(call, 500_000)
        table.append([f"`{call}`", large[0], large[1] / 1e6, *(large / small)])
    headers = ["call", "seconds", "MB", "time grows", "memory grows"]
    print(tabulate(table, headers, "github", floatfmt=("", ".2f", ".0f", ".1f", ".1f")))
