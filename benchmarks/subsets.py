"""Best subsets and the all-subsets table, beside leaps, lmSubsets and olsrr.

    python benchmarks/subsets.py [words that pick cases]

lmSubsets is timed if R has it. The words "memory" and "compilation" pick the runs in fresh processes.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import Case, ar_design, compare
from tabulate import tabulate

from rstep import dataset

FRESH_PROCESS = """
import resource, sys, time
from harness import ar_design
from rstep import *
d = ar_design({rows}, {predictors})
{setup}
start = time.perf_counter()
{code}
seconds = time.perf_counter() - start
unit = 1 if sys.platform == "darwin" else 1024
print(f"{{seconds:.2f}} s|{{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6:.0f}} MB")
"""


def search(label: str, peer: str, rows: int, predictors: int, **options: float) -> Case:
    """The summary of the best model of every size up to `nvmax`; other options are those of `ar_design`."""
    nvmax = int(options.pop("nvmax", predictors))
    python = f'summary(regsubsets("y ~ .", d, nvmax={nvmax}, really_big=True))'
    r = {
        "leaps": f"summary(regsubsets(y ~ ., d, nvmax = {nvmax}, really.big = TRUE))",
        "lmSubsets": f"lmSubsets(y ~ ., d, nmax = {nvmax + 1})",
    }[peer]
    data = ar_design(rows, predictors, **options)  # type: ignore[arg-type]
    return Case(f"{label} ({peer})", data, python, r, r_package=peer)


def sequential(method: str, rows: int, predictors: int) -> Case:
    python = f'summary(regsubsets("y ~ .", d, nvmax={predictors}, method="{method}"))'
    r = f'summary(regsubsets(y ~ ., d, nvmax = {predictors}, method = "{method}"))'
    return Case(f"{method} (leaps)", ar_design(rows, predictors), python, r, r_package="leaps")


def cases() -> list[Case]:
    return [
        search("best of every size", "leaps", 54, 8),
        search("best of every size", "leaps", 1000, 40),
        search("best of every size", "lmSubsets", 1000, 40),
        search("best of every size", "lmSubsets", 1000, 60),
        search("best of every size", "lmSubsets", 100_000, 30),
        search("best of every size, pure noise", "lmSubsets", 1000, 50, signal=0),
        search("best of every size, AR(0.9)", "lmSubsets", 1000, 50, rho=0.9),
        search("best up to 4 variables", "leaps", 1000, 200, signal=0.1, nvmax=4),
        search("best up to 4 variables, wide", "leaps", 30, 100, signal=0.05, nvmax=4),
        *(sequential(method, 1000, 100) for method in ("forward", "backward", "seqrep")),
        Case(
            "full table with PRESS (olsrr)",
            dataset("surgical").assign(Y=lambda d: np.log(d.Y)),
            'all_subsets(lm("Y ~ .", d)).table',
            "ols_step_all_possible(lm(Y ~ ., d))",
            r_package="olsrr",
        ),
    ]


def fresh_process(
    label: str, rows: int, predictors: int, code: str, cache: str, setup: str = ""
) -> list[str]:
    """The time of one call and the peak memory of its process, with numba's cache in the folder `cache`."""
    script = FRESH_PROCESS.format(rows=rows, predictors=predictors, code=code, setup=setup)
    folder = Path(__file__).resolve().parent
    settings = {"NUMBA_CACHE_DIR": cache, "PYTHONPATH": os.pathsep.join([str(folder), str(folder.parent)])}
    run = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | settings,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [label, f"{rows:,} × {predictors}", *run.stdout.strip().split("|")]


def in_fresh_processes() -> None:
    best, table = 'regsubsets("y ~ .", d, nvmax=None)', 'all_subsets("y ~ .", d)'
    runs = [
        ("regsubsets: first call, with compilation", 1000, 40, best, ""),
        ("regsubsets: first call, compilation cached", 1000, 40, best, ""),
        ("all_subsets: first call, with compilation", 54, 8, table, ""),
        ("full table and its memory, warm", 500, 20, f"{table}.table", 'all_subsets("y ~ x1", d)'),
    ]
    with tempfile.TemporaryDirectory() as cache:
        rows = [
            fresh_process(label, count, predictors, code, cache, setup)
            for label, count, predictors, code, setup in runs
            if not sys.argv[1:] or any(word in label for word in sys.argv[1:])
        ]
    if rows:
        print("\n" + tabulate(rows, ["call", "rows × predictors", "time", "peak memory"], "github"))


if __name__ == "__main__":
    compare(cases())
    in_fresh_processes()
