"""boot's `boot.ci`: its arguments and its printed text."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import linalg

from rstep.arguments import abbreviable, choose, number, probability, warn_unused, whole_number
from rstep.base.types import VectorLike
from rstep.display.numbers import format_numbers, rounded
from rstep.display.report import Report
from rstep.display.tables import aligned
from rstep.errors import ArgumentError, warn
from rstep.generics import refuse
from rstep.language.deparse import wrapped
from rstep.language.syntax import Node
from rstep.numerics.blas_threads import one_blas_thread
from rstep.validation.bootstrap import Bootstrap, flat, matched_call
from rstep.validation.replicates import Replicates

Transform = Callable[[np.ndarray], VectorLike]

# For each type: its component, its printed header, and its name in a remark.
TYPES = {
    "norm": ("normal", "      Normal        ", "normal"),
    "basic": ("basic", "      Basic         ", "basic"),
    "stud": ("student", "    Studentized     ", "studentized"),
    "perc": ("percent", "     Percentile     ", "percentile"),
    "bca": ("bca", "       BCa          ", "BCa"),
}
# An interval that rests on one of this many outermost replicates is unstable.
OUTERMOST = 10


@dataclass(frozen=True, eq=False, repr=False)
class BootIntervals(Report):
    """`intervals` has a row for each level: the level, the ranks of the replicates used if any, and the limits."""

    R: int
    t0: float
    call: Node
    intervals: dict[str, np.ndarray]
    scale_text: str

    description: ClassVar[str] = "bootstrap confidence intervals"
    components: ClassVar[tuple[str, ...]] = ("R", "t0", *(name for name, _, _ in TYPES.values()))
    r_class: ClassVar[tuple[str, ...]] = ("bootci",)

    def __getattr__(self, name: str) -> np.ndarray | None:
        """R's `normal`, `basic`, `student`, `percent` and `bca`, or the start of one; None if not asked for."""
        matches = [kind for kind, (component, _, _) in TYPES.items() if component.startswith(name)]
        if len(matches) != 1:
            raise AttributeError(f"{self.description} have no component {name!r}")
        return self.intervals[matches[0]].copy() if matches[0] in self.intervals else None

    @property
    def table(self) -> pd.DataFrame:
        rows = [
            (TYPES[kind][2], row[0], *row[-2:]) for kind, matrix in self.intervals.items() for row in matrix
        ]
        return pd.DataFrame(rows, columns=["type", "level", "lower", "upper"]).set_index("type")

    def __repr__(self) -> str:
        kinds = list(self.intervals)
        levels = 100 * self.intervals[kinds[0]][:, 0]
        limits = np.hstack([matrix[:, -2:] for matrix in self.intervals.values()])
        middle = abs(np.ma.masked_invalid(limits).filled(0.0).mean())
        decimals = max(0, 4 - math.ceil(math.log10(max(middle, 1.0))))
        # The limits are padded as wide as the levels would be beside them.
        texts = aligned(format_numbers(rounded([*limits.ravel().tolist(), *levels.tolist()], decimals)))
        cells = np.array(texts[: limits.size]).reshape(len(levels), len(kinds), 2)
        lines = ["BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS", f"Based on {self.R} bootstrap replicates", ""]
        lines += ["CALL : ", wrapped(self.call), "", "Intervals : "]
        for place, block in enumerate(np.array_split(np.arange(len(kinds)), 1 + (len(kinds) > 3))):
            lines += [""] if place else []
            lines.append("Level" + "".join(TYPES[kinds[k]][1] for k in block))
            for level, row in zip(levels, cells, strict=True):
                lines.append(
                    f"{level:.15g}%" + "".join(f"   ({row[k, 0]}, {row[k, 1]} )" for k in block) + "  "
                )
        return "\n".join([*lines, self.scale_text, *self._remarks()])

    def _remarks(self) -> list[str]:
        remarks = []
        for kind, matrix in self.intervals.items():
            name = TYPES[kind][2]
            depth = np.minimum(matrix[:, 1:-2], self.R + 1 - matrix[:, 1:-2]).min(initial=np.inf)
            if depth <= 1:
                remarks.append(f"Warning : {name[0].upper()}{name[1:]} Intervals used Extreme Quantiles")
            if depth <= OUTERMOST:
                remarks.append(f"Some {name} intervals may be unstable")
        return remarks


@abbreviable
def boot_ci(
    boot_out: Bootstrap,
    conf: float | Sequence[float] = 0.95,
    type: str | Sequence[str] = "all",
    index: int | Sequence[int] | None = None,
    var_t0: float | None = None,
    var_t: VectorLike | None = None,
    t0: float | None = None,
    t: VectorLike | None = None,
    L: VectorLike | None = None,
    h: Transform | None = None,
    hdot: Transform | None = None,
    hinv: Transform | None = None,
) -> BootIntervals:
    """boot's `boot.ci`: "norm", "basic", "stud", "perc" and "bca" intervals from the result of `boot`.

    `index` is the position of the statistic, from 1, and then that of its variance, which "stud" needs.
    The intervals are for `h(t)`, whose derivative is `hdot`; `hinv` takes them back.

    >>> from rstep import *
    >>> means = boot(dataset("cars")["dist"], lambda x, i: x.iloc[i - 1].mean(), R=999, seed=1)
    >>> boot_ci(means, type="bca").table.round(2)
          level  lower  upper
    type
    BCa    0.95  36.54  50.34
    """
    call = matched_call("boot_ci", dict(locals()), ("boot_out",))
    if not isinstance(boot_out, Bootstrap):
        refuse("boot_ci", boot_out)
    levels = np.array([probability("conf", each) for each in np.ravel(conf).tolist()])
    asked = [choose("type", each, ["all", *TYPES]) for each in np.ravel(type).tolist()]
    width = boot_out.t.shape[1]
    places = (
        range(min(2, width))
        if index is None
        else [whole_number("index", i, 1, width) - 1 for i in np.ravel(index)]
    )
    if (t0 is None) != (t is None):
        raise ArgumentError("give both t0 and t, or neither")
    stored = np.vstack([boot_out.original, boot_out.t])
    raw = stored[:, places[0]] if t is None else _given("t", t0, t, boot_out.R)
    variances = stored[:, places[1]] if len(places) > 1 and t is None else np.full(len(raw), np.nan)
    if var_t is not None:
        variances = _given("var_t", variances[0], var_t, boot_out.R)
    if var_t0 is not None:
        variances[0] = number("var_t0", var_t0, 0)
    slopes = np.ones(len(raw)) if hdot is None else flat(hdot(raw)) * np.ones(len(raw))
    with np.errstate(invalid="ignore"):
        errors = np.sqrt(variances) * np.abs(slopes)
    replicates = Replicates(
        raw if h is None else flat(h(raw)), errors, np.column_stack([1 - levels, 1 + levels]) / 2
    )

    def bca() -> np.ndarray:
        influence = _influence(boot_out, raw[1:], places[0] if t is None else None) if L is None else flat(L)
        return replicates.bca(influence * slopes[0])

    makers = {
        "norm": lambda: replicates.normal(is_error_given=var_t0 is not None),
        "basic": replicates.basic,
        "stud": replicates.studentized,
        "perc": replicates.percentile,
        "bca": bca,
    }
    kinds = [kind for kind in TYPES if kind in asked or "all" in asked]
    if "stud" not in asked and not replicates.has_errors:
        kinds = [kind for kind in kinds if kind != "stud"]
    elif asked != ["stud"] and not replicates.has_errors:
        warn("studentized intervals need each resample's variance, so they are left out")
        kinds.remove("stud")
    if "bca" not in asked and boot_out.resamples is None and L is None:
        kinds = [kind for kind in kinds if kind != "bca"]
    if "bca" not in kinds:
        warn_unused('without type="bca"', L=L)
    if "stud" not in kinds:
        warn_unused('without type="stud"', var_t=var_t, var_t0=None if "norm" in kinds else var_t0)
    intervals = {kind: np.column_stack([levels, makers[kind]()]) for kind in kinds}
    centre = replicates.centre
    if hinv is not None:
        centre = flat(hinv(np.array([centre]))).item()
        for matrix in intervals.values():
            matrix[:, -2:] = flat(hinv(flat(matrix[:, -2:]))).reshape(2, -1).T
    return BootIntervals(
        len(replicates.draws), centre, call, intervals, _scale_text(h is not None, hinv is not None)
    )


def _given(name: str, original: float | None, replicates: VectorLike, R: int) -> np.ndarray:
    values = np.append(flat([original]), flat(replicates))
    if len(values) != R + 1:
        raise ArgumentError(f"{name} needs one value for each of the {R:,} resamples")
    return values


def _scale_text(is_transformed: bool, is_taken_back: bool) -> str:
    if is_taken_back:
        return "Calculations on Transformed Scale;  Intervals on Original Scale"
    return f"Calculations and Intervals on {' Transformed' if is_transformed else 'Original'} Scale"


def _regressed(resamples: np.ndarray, draws: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The slopes of the draws on the rows' counts, which are so near orthogonal that the normal equations do."""
    places = resamples + np.arange(0, resamples.size, len(groups))[:, None]
    counts = np.bincount(places.ravel(), minlength=resamples.size).reshape(resamples.shape)
    # The counts of a stratum have a fixed sum, so its first row is the baseline.
    free = np.delete(np.arange(len(groups)), np.unique(groups, return_index=True)[1])
    design = (counts - counts.mean(axis=0)).take(free, axis=1)
    slopes = np.zeros(len(groups))
    with one_blas_thread:
        root, pivots, rank, _ = linalg.lapack.dpstrf(design.T @ design)
        kept = pivots[:rank] - 1
        if rank:
            slopes[free[kept]] = linalg.cho_solve(
                (root[:rank, :rank], False), ((draws - draws.mean()) @ design)[kept]
            )
    return slopes


def _influence(result: Bootstrap, draws: np.ndarray, column: int | None) -> np.ndarray:
    """Each row's influence on the statistic, by regression on the rows' counts (Davison and Hinkley, 2.7.4).

    With too few resamples for that, it is found by the jackknife.
    """
    if result.resamples is None:
        raise ArgumentError("a parametric bootstrap needs L, the influence values, for BCa intervals")
    groups = result.measure.groups
    sizes = np.bincount(groups)[groups]
    count = len(groups)
    is_finite = np.isfinite(draws)
    if is_finite.sum() >= count:
        values = _regressed(result.resamples[is_finite], draws[is_finite], groups) * sizes
        return values - np.bincount(groups, values)[groups] / sizes
    if column is None:
        raise ArgumentError(
            "with t and fewer resamples than rows, BCa intervals need L, the influence values"
        )
    without = np.array(
        [flat(result.measure.on(np.delete(np.arange(count), i)))[column] for i in range(count)]
    )
    return (sizes - 1) * (result.original[column] - without)
