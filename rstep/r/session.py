"""What a script asks of its session: the working folder, files and the clock."""

import os
import re
import time
import warnings
from pathlib import Path

import numpy as np

from rstep.arguments import number, python_name, whole_number
from rstep.base import random
from rstep.base.calling import Dots, builtin
from rstep.base.coercion import text_cells
from rstep.base.convert import as_value, to_python
from rstep.base.values import List, Value, Vector, doubles, logicals, names_of, new_list, objects, texts
from rstep.display.options import options
from rstep.errors import ArgumentError, RStepWarning, did_you_mean, warn
from rstep.r.control import forced

__all__: list[str] = []

TIMES = ["user.self", "sys.self", "elapsed", "user.child", "sys.child"]
# The options of R's console and of other packages, which change no result.
HARMLESS = re.compile(
    r"(repr|knitr|tibble|dplyr|pillar|readr|xtable|tinytex|htmltools|rgl)_.*|repos|prompt|continue_?|echo"
    r"|max_print|keep_source|stringsAsFactors|timeout|encoding|device|error|expressions|useFancyQuotes|warning_length"
)
# These would change results, in ways that rstep does not have.
REFUSED = ("OutDec", "show_coef_Pvalues", "ts_eps")
_other_options: dict[str, object] = {"warn": 0}
_started = time.perf_counter()


@builtin("getwd")
def getwd() -> str:
    return Path.cwd().as_posix()


@builtin("setwd", visible=False)
def setwd(dir: str) -> str:
    before = getwd()
    try:
        os.chdir(Path(dir).expanduser())
    except OSError as error:
        raise ArgumentError(f"cannot change the working folder to {dir!r}: {error.strerror}") from None
    return before


@builtin("file.exists")
def file_exists(paths: Dots) -> Vector:
    every = [path for each in paths for path in text_cells(each)]
    return logicals([bool(path) and os.path.exists(os.path.expanduser(path)) for path in every])


@builtin("interactive")
def interactive() -> bool:
    """Ported code runs as Rscript runs R."""
    return False


@builtin("Sys.sleep", visible=False)
def sleep(time_: float) -> None:
    time.sleep(number("time", time_, 0))


@builtin("RNGkind")
def generator_kinds(
    kind: str | None = None, normal_kind: str | None = None, sample_kind: str | None = None
) -> Vector:
    """The kinds as they were before the call."""
    before = texts(["Mersenne-Twister", "Inversion", "Rounding" if random.stream().rounds else "Rejection"])
    random.set_kinds(kind, normal_kind, sample_kind)
    return before


@builtin("RNGversion", visible=False)
def generator_version(vstr: str) -> Vector:
    version = [int(part) for part in re.findall("[0-9]+", vstr)]
    if len(version) < 2 or version < [1, 7]:
        raise ArgumentError(f'RNGversion() takes a version from 1.7 on, such as "3.5.3", not {vstr!r}')
    return generator_kinds(sample_kind="Rounding" if version < [3, 6] else "Rejection")


@builtin("getOption")
def get_option(x: str, default: object = None) -> object:
    found = (_other_options | options()).get(python_name(x))
    return default if found is None else found


@builtin("options")
def set_options(dots: Dots) -> List:
    """R's `options`. Beside rstep's own it takes `warn`, and keeps any other for `getOption`.

    >>> from rstep.r import *
    >>> old = options(warn=-1, digits=3)
    >>> getOption("digits")
    [1] 3
    >>> _ = options(old)
    """
    before = _other_options | options()
    asked = [] if dots else list(before)
    for name, value in zip(dots.names, dots.values, strict=True):
        if name:
            changes = {name: value}
        elif isinstance(value, List) and (names := names_of(value)) is not None:
            changes = dict(zip(names, value.cells, strict=True))
        else:
            changes = {}
            asked += text_cells(value).tolist()
        for key, each in changes.items():
            _set_option(python_name(key), each)
        asked += changes
    values = [as_value(before.get(python_name(name))) for name in asked]
    return new_list(values, [name.rstrip("_").replace("_", ".") for name in asked])


def _set_option(name: str, value: object) -> None:
    if name in options() or name in REFUSED:
        options({name: to_python(value)})
        return
    if name == "warn":
        level = whole_number("warn", to_python(value), -100, 100)
        action = "ignore" if level < 0 else "always" if level < 2 else "error"
        warnings.simplefilter(action, RStepWarning)  # type: ignore[arg-type]
    elif name not in _other_options and not HARMLESS.fullmatch(name):
        warn(f"the option {name!r} has no effect in rstep.{did_you_mean(name, options())}")
    _other_options[name] = value


@builtin("proc.time")
def proc_time() -> Value:
    user, system, child_user, child_system, _ = os.times()
    seconds = np.round([user, system, time.perf_counter() - _started, child_user, child_system], 3)
    return doubles(seconds, {"names": objects(TIMES), "class": ("proc_time",), "printer": _time_text})


def _time_text(times: Value) -> str:
    return repr(doubles(times.cells[:3], {"names": objects(["user", "system", "elapsed"])}))


@builtin("system.time")
def system_time(expr: object) -> Value:
    """R's `system.time`: the seconds that a function without arguments takes."""
    before = proc_time()
    forced(expr)
    return doubles(np.round(proc_time().cells - before.cells, 3), before.attrs)
