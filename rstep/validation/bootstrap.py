"""The bootstrap of any statistic, with the resamples of R's boot package."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable_beside, choose, warn_unused, whole_number
from rstep.base.alignment import refuse_reordered, row_labels
from rstep.base.convert import as_value, to_column
from rstep.base.random import Stream, stream
from rstep.base.types import DataLike, MatrixLike, VectorLike
from rstep.display.numbers import format_numbers, nan_as_na
from rstep.display.report import Report
from rstep.display.tables import matrix_text
from rstep.errors import ArgumentError, DataError, warn
from rstep.language.caller import Caller
from rstep.language.deparse import wrapped
from rstep.language.syntax import Apply, Constant, Name, Node
from rstep.progress import progress

MAX_DRAWS = 200_000_000
# The title of each kind of simulation, without strata and with them.
TITLES = {
    "ordinary": ("ORDINARY NONPARAMETRIC BOOTSTRAP", "STRATIFIED BOOTSTRAP"),
    "parametric": ("PARAMETRIC BOOTSTRAP", "PARAMETRIC BOOTSTRAP"),
    "balanced": ("BALANCED BOOTSTRAP", "STRATIFIED BALANCED BOOTSTRAP"),
    "permutation": ("DATA PERMUTATION", "STRATIFIED DATA PERMUTATION"),
}


@dataclass(frozen=True)
class Statistic:
    """The user's `function`, with its data and further arguments. `groups` numbers each row's stratum."""

    function: Callable[..., VectorLike]
    data: Any
    stype: str
    groups: np.ndarray
    arguments: dict[str, Any]

    def on(self, rows: np.ndarray) -> VectorLike:
        """Its value on these positions, from 0."""
        if self.stype == "i":
            return self.function(self.data, rows + 1, **self.arguments)
        counts = np.bincount(rows, minlength=len(self.groups))
        shares = counts / np.bincount(self.groups, counts)[self.groups]
        return self.function(self.data, counts if self.stype == "f" else shares, **self.arguments)


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Report):
    """`t0` is the statistic on the data, and `t` (R × its length) has a row for each of the `resamples`."""

    call: Node
    t0: Any
    t: np.ndarray
    sim: str
    measure: Statistic
    resamples: np.ndarray | None

    description: ClassVar[str] = "a bootstrap"
    components: ClassVar[tuple[str, ...]] = ("t0", "t", "R", "data", "sim", "stype", "strata")
    r_class: ClassVar[tuple[str, ...]] = ("boot",)

    @property
    def R(self) -> int:
        return len(self.t)

    @property
    def data(self) -> Any:
        return self.measure.data

    @property
    def stype(self) -> str:
        return self.measure.stype

    @property
    def strata(self) -> np.ndarray:
        return self.measure.groups + 1

    @property
    def original(self) -> np.ndarray:
        return flat(self.t0)

    @property
    def table(self) -> pd.DataFrame:
        draws = pd.DataFrame(self.t)
        table = pd.DataFrame(
            {"original": self.original, "bias": draws.mean() - self.original, "std. error": draws.std()}
        )
        return table.set_axis([f"t{i + 1}*" for i in range(len(table))])

    def __repr__(self) -> str:
        empty = np.isnan(self.t).all(axis=0)
        table = self.table[~empty]
        columns = [format_numbers(nan_as_na(column.tolist())) for _, column in table.items()]
        lines = [
            "",
            TITLES[self.sim][int(self.measure.groups.any())],
            "",
            "",
            "Call:",
            wrapped(self.call),
            "",
            "",
        ]
        lines.append("Bootstrap Statistics :")
        if len(table):
            lines.append(matrix_text(list(table.index), ["original", " bias  ", " std. error"], columns))
        return "\n".join(lines + [f"WARNING: All values of t{i + 1}* are NA" for i in np.flatnonzero(empty)])


def flat(value: VectorLike) -> np.ndarray:
    """A statistic's numbers, column by column as in R."""
    try:
        return np.asarray(value, dtype=float).ravel("F")
    except (TypeError, ValueError):
        raise ArgumentError(f"the statistic must return numbers, not a {type(value).__name__}") from None


@abbreviable_beside()
def boot(
    data: DataLike | MatrixLike,
    statistic: Callable[..., VectorLike],
    R: int,
    sim: str = "ordinary",
    stype: str = "i",
    strata: VectorLike | None = None,
    *,
    ran_gen: Callable[[Any, Any], Any] | None = None,
    mle: object = None,
    simple: bool = False,
    parallel: str = "no",
    ncpus: int = 1,
    seed: int | None = None,
    **arguments: Any,
) -> Bootstrap:
    """boot's `boot`, with R's resamples after `set_seed`. `statistic(data, index)` gets positions from 1.

    Use them as `subset="index"` or `data.iloc[index - 1]`. Further named arguments are passed on to it.
    `sim` may also be "balanced", "permutation", or "parametric", which calls `statistic(ran_gen(data, mle))`.
    With `stype` "f" or "w", the statistic gets each row's count or share in place of positions.

    >>> from rstep import *
    >>> def slopes(data, index):
    ...     return coef(lm("mpg ~ wt", data, subset="index"))
    >>> boot(dataset("mtcars"), slopes, R=20, seed=1).table["std. error"].round(2).tolist()
    [2.74, 0.82]
    """
    given = {name: value for name, value in locals().items() if name != "arguments"} | arguments
    if not callable(statistic):
        raise ArgumentError(f"statistic is a function of the data and an index, not {statistic!r}")
    if unknown := arguments.keys() & {"L", "m", "weights", "cl"}:
        raise ArgumentError(f"boot() does not offer R's argument {min(unknown)}")
    if parallel != "no" or ncpus != 1:
        warn("boot() runs in one process, whatever parallel and ncpus say; the result is the same")
    sim = choose("sim", sim, list(TITLES))
    count = len(next(iter(data.values()))) if isinstance(data, dict) else len(data)  # type: ignore[arg-type]
    if not count:
        raise DataError("the data has no rows")
    R = whole_number("R", R, 1, MAX_DRAWS // count)
    refuse_reordered("strata", strata, row_labels(data))
    measure = Statistic(
        statistic, data, choose("stype", stype, ["i", "f", "w"]), _groups(strata, count), arguments
    )
    if sim == "parametric":
        if seed is not None:
            raise ArgumentError(
                "ran_gen makes the draws of a parametric bootstrap, so call set_seed() instead"
            )
        warn_unused('with sim="parametric", where ran_gen makes the draws', strata=strata)
        resamples = None
        original = statistic(data, **arguments)
        values = (statistic(data if ran_gen is None else ran_gen(data, mle), **arguments) for _ in range(R))
    elif ran_gen is not None or mle is not None:
        raise ArgumentError('ran_gen and mle go with sim="parametric"')
    else:
        resamples = _resamples(stream(seed), measure.groups, R, sim, simple)
        original = _on_all_rows(measure)
        values = (measure.on(rows) for rows in resamples)
    draws = np.empty((R, flat(original).size))
    with progress("bootstrap", R) as report:
        for done, value in enumerate(map(flat, values)):
            if value.size != draws.shape[1]:
                raise DataError(
                    f"the statistic has {draws.shape[1]} values on the data, but {value.size} on resample {done + 1}"
                )
            draws[done] = value
            report(done + 1)
    return Bootstrap(
        matched_call("boot", given, ("data", "statistic", "R")), original, draws, sim, measure, resamples
    )


def matched_call(function: str, values: dict[str, Any], required: tuple[str, ...]) -> Node:
    """The user's call as R shows it: with every name written out, in the order of `values`."""
    caller = Caller()
    written = caller.spellings(function).bound
    shown = {
        name: value
        for name, value in values.items()
        if name in required or (name in written and name != "seed")
    }
    nodes: list[Node] = []
    for name, argument in caller.arguments(function, shown).items():
        is_number = isinstance(shown[name], int)
        node = written[name].node if name in written else argument.node
        nodes.append(
            node or (Constant(shown[name], str(shown[name])) if is_number else Name(name.replace("_", ".")))
        )
    return Apply(Name(function.replace("_", ".")), nodes, [name.replace("_", ".") for name in shown])


def _on_all_rows(measure: Statistic) -> VectorLike:
    try:
        return measure.on(np.arange(len(measure.groups)))
    except IndexError as error:
        raise ArgumentError(
            "the statistic's index counts from 1, as in R; write data.iloc[index - 1]"
        ) from error


def _groups(strata: VectorLike | None, count: int) -> np.ndarray:
    if strata is None:
        return np.zeros(count, dtype=np.intp)
    groups = pd.factorize(pd.Series(to_column(as_value(strata))), sort=True)[0]
    if len(groups) != count or groups.min() < 0:
        raise DataError(f"strata needs one label for each of the {count:,} rows, and none missing")
    return groups


def _resamples(draws: Stream, groups: np.ndarray, R: int, sim: str, simple: bool) -> np.ndarray:
    """R × rows. A row's place is always taken by one of its own stratum."""
    if simple and R > 1:
        return np.vstack([_resamples(draws, groups, 1, sim, False) for _ in range(R)])
    # R draws a row's place in all the resamples before the next row's.
    resamples = np.empty((len(groups), R), dtype=np.intp)
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        size = len(rows)
        if sim == "permutation":
            places = np.array([draws.permutation(size) for _ in range(R)])
        elif sim == "balanced":
            places = draws.permutation(size * R).reshape(R, size) % size
        else:
            places = draws.indices(size, size * R, replace=True).reshape(size, R).T
        resamples[rows] = places.T if size == len(groups) else rows[places.T]
    return resamples.T
