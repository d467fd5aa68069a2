"""Every function that R has too, on small and large input:  python benchmarks/every_call.py [FILE [WORD...]]

A file of calls/ is an R script. Its assignments prepare the data, and each other line is timed in R, ported under
`rstep.r`, and, if it calls a function of `rstep`, through that with pandas data. Words pick lines of the file.
"""

import contextlib
import gc
import io
import itertools
import json
import linecache
import os
import re
import statistics
import subprocess
import sys
import tempfile
import timeit
import warnings
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from harness import show_ratio, show_time
from tabulate import tabulate

import rstep
import rstep.r
from rstep.base.convert import to_python
from rstep.base.values import Value
from rstep.port.context import Session
from rstep.port.script import Chunk, translate

HERE = Path(__file__).parent
ASSIGNMENT = re.compile(r"[\w.]+ <- ")
PACKAGES = "splines MASS faraway boot car lmtest sandwich broom leaps robustbase robustHD glmnet pls MuMIn"
# A batch of runs lasts this long, so that the clock's own time does not count.
BATCH_SECONDS = 0.01
SLOW_SECONDS = 0.5
NOTICED_SECONDS = 0.001

Variables = dict[str, object]
_sources = itertools.count()


class Timing(NamedTuple):
    """Seconds in R, under `rstep.r` and through `rstep`. None stands for a call that was not made."""

    r: float
    ported: float
    pandas: float | None


def runner(python: str, variables: Variables) -> Callable[[], None]:
    """The source can be looked up, as a file's can, since rstep reads how arguments were written."""
    name = f"<call {next(_sources)}>"
    linecache.cache[name] = (len(python), None, python.splitlines(keepends=True), name)
    code = compile(python, name, "exec")
    return lambda: exec(code, variables)


def seconds(run: Callable[[], None]) -> float:
    """The median of three batches, or one run of a slow call. The first run compiles, and does not count."""
    run()
    timer = timeit.Timer(run, setup=gc.enable)
    once = timer.timeit(1)
    if once > SLOW_SECONDS:
        return once
    runs = int(BATCH_SECONDS / once) + 1
    return statistics.median(timer.repeat(3, runs)) / runs


def in_plain_python(function: Callable[..., object]) -> Callable[..., object]:
    return lambda *args, **named: to_python(function(*args, **named))


def in_r(setup: str, calls: list[str], file: Path, draws: bool) -> list[float]:
    job = {"packages": PACKAGES.split(), "setup": setup, "calls": calls, "draws": draws}
    job |= {"batch": BATCH_SECONDS, "slow": SLOW_SECONDS}
    file.write_text(json.dumps(job), encoding="utf-8")
    subprocess.run([os.environ.get("RSCRIPT", "Rscript"), HERE / "every_call.R", file], check=True)
    return json.loads(file.read_text(encoding="utf-8"))


def in_python(setup: str, calls: list[str], draws: bool) -> list[tuple[float, float | None]]:
    layout = "{{ png(file); {}; dev.off() }}" if draws else "{}"
    chunks = [setup, *(f"result <- {layout.format(call)}" for call in calls)]
    translation = translate(list(map(Chunk, chunks)), Session())
    ported: Variables = {"R_NAMES": translation.names}
    runner("from rstep.r import *\n" + translation.chunks[0], ported)()
    pandas = {name: to_python(each) if isinstance(each, Value) else each for name, each in ported.items()}
    pandas |= {name: getattr(rstep, name) for name in [*rstep.__all__, "df"]}
    pandas |= {name: in_plain_python(getattr(rstep.r, name)) for name in ("c", "list", "paste0")}
    times = []
    for call, python in zip(calls, translation.chunks[1:], strict=True):
        print(call, file=sys.stderr)
        first = re.match(r"[\w.]*", call)[0].replace(".", "_")
        # A subscript or `$` means something else on pandas data.
        is_offered = hasattr(rstep, first) and not re.search(r"[\[$]|function", call)
        through_pandas = seconds(runner(python, dict(pandas))) if is_offered else None
        times.append((seconds(runner(python, dict(ported))), through_pandas))
    return times


def timings(script: Path, words: list[str], rows: int) -> dict[str, Timing]:
    lines = [line for line in script.read_text(encoding="utf-8").splitlines() if line[:1] not in "#"]
    calls = [line for line in lines if not ASSIGNMENT.match(line)]
    calls = [call for call in calls if not words or any(word in call for word in words)]
    draws = script.stem == "plots"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "file")
        data = (HERE / "calls_data.R").read_text(encoding="utf-8")
        own = filter(ASSIGNMENT.match, lines)
        setup = "\n".join([f"n <- {rows}", f'file <- "{file.as_posix()}"', data, *own])
        theirs = in_r(setup, calls, Path(folder, "job.json"), draws)
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            ours = in_python(setup, calls, draws)
    return {call: Timing(r, *times) for call, r, times in zip(calls, theirs, ours, strict=True)}


def cells(timing: Timing) -> list[str]:
    ratios = ["" if ours is None else show_ratio(timing.r / ours) for ours in timing[1:]]
    return [show_time(timing.r), *ratios]


def median_ratios(timings: Collection[Timing]) -> list[str]:
    ported = [each.r / each.ported for each in timings]
    pandas = [each.r / each.pandas for each in timings if each.pandas is not None]
    return [show_ratio(statistics.median(ratios)) if ratios else "" for ratios in (ported, pandas)]


def report(script: Path, words: list[str]) -> list[str]:
    """Prints R's times and how many times faster rstep is, the worst on the large input first. Gives a summary."""
    sizes = [int(size) for size in script.read_text(encoding="utf-8").partition("\n")[0].split()[2:]]
    small, large = (timings(script, words, rows) for rows in sizes)
    order = sorted(large, key=lambda call: large[call].r / large[call].ported)
    rows = [[f"`{call}`".replace("|", "\\|"), *cells(small[call]), *cells(large[call])] for call in order]
    headers = [each for size in sizes for each in (f"{size:,} rows: R", "rstep.r", "rstep")]
    print(tabulate(rows, [script.stem, *headers], "github", disable_numparse=True), end="\n\n", flush=True)
    slow = [each for each in large.values() if each.ported > max(each.r, NOTICED_SECONDS)]
    ratios = [*median_ratios(small.values()), f"{sizes[1]:,}", *median_ratios(large.values())]
    return [script.stem, str(len(large)), *ratios, str(len(slow))]


if __name__ == "__main__":
    scripts = sorted((HERE / "calls").glob(f"{sys.argv[1] if sys.argv[1:] else '*'}.R"))
    summaries = [report(script, sys.argv[2:]) for script in scripts]
    titles = [
        "file",
        "calls",
        "small: rstep.r",
        "rstep",
        "large: rows",
        "rstep.r",
        "rstep",
        "slower, and over 1 ms",
    ]
    print(tabulate(summaries, titles, "github", disable_numparse=True))
