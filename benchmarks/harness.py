"""Times whole calls in rstep and in R, side by side, warm, on the same data.

R is found as `Rscript` on the PATH, or at the path in the RSCRIPT variable.
"""

import contextlib
import io
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tabulate import tabulate

SECONDS_PER_CASE = 0.5
MOST_RUNS = 200


@dataclass(frozen=True)
class Case:
    """One job. Both sides' code sees the frame as `d`; only `python` and `r` are timed."""

    label: str
    data: pd.DataFrame
    python: str
    r: str | None
    python_setup: str = ""
    r_setup: str = ""
    r_package: str | None = None


def ar_design(
    rows: int, predictors: int, rho: float = 0.5, signal: float = 1 / 3, seed: int = 1
) -> pd.DataFrame:
    """AR(rho) predictors x1, x2, ... and a response y to which the share `signal` of them matters."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((predictors, rows))
    for j in range(1, predictors):
        x[j] = rho * x[j - 1] + np.sqrt(1 - rho**2) * x[j]
    slopes = np.zeros(predictors)
    slopes[rng.permutation(predictors)[: round(signal * predictors)]] = 0.5
    frame = pd.DataFrame(x.T, columns=[f"x{j + 1}" for j in range(predictors)])
    return frame.assign(y=slopes @ x + rng.standard_normal(rows)).copy()


def time_python(code: str, data: pd.DataFrame, setup: str = "") -> float:
    """Median seconds of `code` after one run to warm up. Printed text goes to memory."""
    namespace: dict[str, Any] = {"np": np, "pd": pd, "d": data}
    compiled = compile(code, "<benchmark>", "exec")
    runs: list[float] = []
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec("from rstep import *\n" + setup, namespace)
        exec(compiled, namespace)
        while sum(runs) < SECONDS_PER_CASE and len(runs) < MOST_RUNS:
            start = time.perf_counter()
            exec(compiled, namespace)
            runs.append(time.perf_counter() - start)
    return statistics.median(runs)


def time_r(code: str, data: pd.DataFrame, setup: str = "", package: str | None = None) -> float | None:
    """The same in R; None if R lacks `package`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        levels = {}
        with open(folder / "columns", "wb") as file:
            for label, column in data.items():
                if isinstance(column.dtype, pd.CategoricalDtype):
                    levels[label] = [str(level) for level in column.cat.categories]
                    column = column.cat.codes + 1
                column.to_numpy(float).tofile(file)
        job = {"rows": len(data), "names": list(data), "levels": levels, "code": code, "setup": setup}
        job |= {"package": package, "seconds": SECONDS_PER_CASE, "most_runs": MOST_RUNS}
        (folder / "job.json").write_text(json.dumps(job), encoding="utf-8")
        command = [os.environ.get("RSCRIPT", "Rscript"), str(Path(__file__).with_name("time.R")), name]
        subprocess.run(command, check=True)
        return json.loads((folder / "seconds.json").read_text(encoding="utf-8"))


def show_time(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def show_ratio(ratio: float) -> str:
    return f"{ratio:.2g}" if ratio < 1 else f"{ratio:.1f}" if ratio < 100 else f"{ratio:,.0f}"


def compare(cases: Iterable[Case]) -> None:
    """Print a Markdown table of the cases; words on the command line pick cases by label."""
    rows = []
    for case in cases:
        if sys.argv[1:] and not any(word in case.label for word in sys.argv[1:]):
            continue
        ours = time_python(case.python, case.data, case.python_setup)
        theirs = time_r(case.r, case.data, case.r_setup, case.r_package) if case.r else None
        absent = f"{case.r_package} is not installed" if case.r else ""
        peer = [absent, ""] if theirs is None else [show_time(theirs), show_ratio(theirs / ours)]
        size = f"{len(case.data):,} × {case.data.shape[1] - 1:,}"
        rows.append([case.label, size, show_time(ours), *peer])
        print(*rows[-1], sep=" | ", file=sys.stderr)
    headers = ["call", "rows × predictors", "rstep", "R", "times faster"]
    print(tabulate(rows, headers, "github", disable_numparse=True))
