"""The functions that R lacks, on small and large input:  python benchmarks/own_features.py [WORD...]

Each call is timed under `rstep.r`, through `rstep` with plain pandas data, and with untidy pandas data: the
same values under a MultiIndex of text, in nullable, Arrow and object columns. Words pick calls.
"""

import contextlib
import io
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from every_call import Variables, runner, seconds
from harness import ar_design, show_time
from tabulate import tabulate

from rstep.base.convert import as_value

SIZES = (100, 5000)
# The porter's input is this script, once for every 1,000 rows.
SCRIPT = Path(__file__).parent / "calls" / "models.R"
SETUP = """
from rstep import FormulaClassifier, FormulaRegressor
from rstep.port import port
from statsmodels.formula.api import ols
site = d.site
fit = lm("y ~ x1 + x2 + x3 + x4 + x5 + x6 + g", d)
small = lm("y ~ x1 + g", d)
logistic = glm("yes ~ x1 + x2 + g", "binomial", d)
chosen = step(fit, trace=0)
subsets = all_subsets(fit)
average = model_avg(subsets)
stable = stability(chosen, B=50, seed=1)
theirs = ols("y ~ x1 + x2 + g", X.astype({"y": float, "x1": float, "x2": float})).fit()
regressor = FormulaRegressor("y ~ x1 + x2 + g").fit(X)
"""
CALLS = """
cv(fit)
cv(fit, K=10, seed=1)
cv(fit, K=5, repeats=10, seed=1)
cv(fit, holdout=0.3, seed=1)
cv(fit, folds=site)
cv([small, fit], K=10, seed=1)
cv(logistic, K=10, seed=1)
cv(chosen, K=10, seed=1)
cv(subsets, K=10, seed=1)
cv(lm("y ~ ns(x1, 4) + g", d), K=10, seed=1)
press(fit)
stability(chosen, B=50, seed=1)
stability(subsets, B=50, seed=1, resampling="subsample")
repr(stable)
all_subsets(fit)
all_subsets(logistic)
repr(all_subsets(fit))
all_subsets(fit).table
all_subsets(fit).best("BIC")
model_avg(subsets)
predict(average, d)
sw(subsets)
rbe("y ~ x1 + x2 + x3 + x4 + x5 + x6 + g", d)
learning_curve("y ~ x1 + x2 + x3 + x4 + x5 + x6", d)
robust_cv("y ~ x1 + x2 + x3", d, repeats=1, seed=1)
two_step("y ~ x1 + x2 + x3 + x4 + x5 + x6", d, m=3, repeats=1, seed=1)
lump(site, min=20)
show(d)
to_markdown(d)
to_html(d)
to_latex(d)
kable(d, digits=2)
to_markdown([small, fit])
to_statsmodels(fit)
from_statsmodels(theirs)
FormulaRegressor("y ~ x1 + x2 + g", select="step").fit(X)
FormulaClassifier("yes ~ x1 + x2 + g").fit(X)
regressor.predict(X)
dataset("mtcars")
port(script)
plot_step(chosen); graphics_off()
plot_stability(stable); graphics_off()
"""


def plain(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(2)
    frame = ar_design(rows, 6)
    frame["yes"] = frame["y"] > 0
    frame["g"] = pd.Categorical(rng.choice(list("abcd"), rows))
    frame["site"] = pd.Categorical([f"site {k}" for k in rng.integers(rows // 20, size=rows)])
    return frame


def untidy(frame: pd.DataFrame) -> pd.DataFrame:
    types = {"y": "Float64", "x1": "double[pyarrow]", "x2": object, "yes": "boolean", "g": object}
    labels = pd.MultiIndex.from_arrays([frame["site"], [f"row {k}" for k in frame.index]], names=["a", "b"])
    return frame.astype(types | {"site": "string"}).set_axis(labels)


def prepared(module: str, table: pd.DataFrame) -> Variables:
    """scikit-learn takes `X`, which is pandas data under either module."""
    variables: Variables = {"X": table, "d": as_value(table) if module == "rstep.r" else table}
    variables["script"] = SCRIPT.read_text(encoding="utf-8") * max(1, len(table) // 1000)
    runner(f"from {module} import *{SETUP}", variables)()
    return variables


def ways(rows: int) -> dict[str, Variables]:
    return {
        f"{rows:,} rows: rstep.r": prepared("rstep.r", plain(rows)),
        f"{rows:,}: rstep": prepared("rstep", plain(rows)),
        f"{rows:,}: untidy": prepared("rstep", untidy(plain(rows))),
    }


def report(words: list[str]) -> None:
    calls = [call for call in CALLS.strip().splitlines() if not words or any(word in call for word in words)]
    rows = []
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        columns = {title: variables for size in SIZES for title, variables in ways(size).items()}
        for call in calls:
            print(call, file=sys.stderr)
            times = [seconds(runner(call, variables)) for variables in columns.values()]
            rows.append([f"`{call}`", *map(show_time, times)])
    print(tabulate(rows, ["call", *columns], "github", disable_numparse=True))


if __name__ == "__main__":
    report(sys.argv[1:])
