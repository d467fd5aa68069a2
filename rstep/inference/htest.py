"""R's report of a single test."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy import special

from rstep.base.alignment import unlabelled
from rstep.base.functions.covariance import columns_of
from rstep.base.values import Vector, doubles
from rstep.display.numbers import format_number, format_numbers
from rstep.display.options import settings
from rstep.display.p_values import format_p_values
from rstep.display.report import Report
from rstep.display.tables import vector_text
from rstep.errors import DataError
from rstep.models.components import Components

SIDES = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}
BROOM_NAMES = {"num df": "num.df", "denom df": "den.df"}


class NamedNumber(float):
    """A number with the `name` that R prints above it."""

    name: str

    @classmethod
    def of(cls, name: str, value: float) -> "NamedNumber":
        number = cls(value)
        number.name = name
        return number

    @property
    def index(self) -> list[str]:
        return [self.name]

    def r_value(self) -> pd.Series:
        return pd.Series(float(self), [self.name])


class Limits(np.ndarray):
    """The two ends of an interval. As one of R's values they carry its level."""

    level: float | None = None

    def __repr__(self) -> str:
        return repr(np.asarray(self))

    def r_value(self) -> Vector:
        return doubles(np.asarray(self), {} if self.level is None else {"conf.level": doubles(self.level)})


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HypothesisTest(Components):
    """R's `htest`. `data` is the text of the `data:` line."""

    method: str
    statistic: NamedNumber | None
    p_value: float
    data: str
    parameter: NamedNumber | pd.Series | None = None
    alternative: str | None = None
    null_value: NamedNumber | pd.Series | None = None
    estimates: dict[str, float] = field(default_factory=dict)
    bounds: tuple[float, float] | None = None
    conf_level: float | None = None
    stderr: float | None = None

    description = "a test"
    components: ClassVar[tuple[str, ...]] = (
        *("statistic", "parameter", "p_value", "conf_int", "estimate", "null_value", "stderr"),
        *("alternative", "method", "data_name"),
    )
    r_class = ("htest",)
    internals: ClassVar[tuple[str, ...]] = ("data", "estimates", "bounds")

    @property
    def data_name(self) -> str:
        return self.data

    @property
    def estimate(self) -> pd.Series | None:
        return pd.Series(self.estimates) if self.estimates else None

    @property
    def conf_int(self) -> np.ndarray | None:
        if self.bounds is None:
            return None
        limits = np.array(self.bounds).view(Limits)
        limits.level = self.conf_level
        return limits

    @property
    def table(self) -> pd.DataFrame:
        """One row, with broom's columns."""
        values = list(self.estimates.values())
        row: dict[str, object] = {"estimate": values[0]} if values else {}
        if len(values) > 2:
            row = {f"estimate{place}": value for place, value in enumerate(values, start=1)}
        elif len(values) == 2:
            row = {"estimate": values[0] - values[1], "estimate1": values[0], "estimate2": values[1]}
        row |= {"statistic": self.statistic, "p.value": self.p_value}
        if isinstance(self.parameter, pd.Series):
            row |= {BROOM_NAMES.get(name, name): value for name, value in self.parameter.items()}
        else:
            row["parameter"] = self.parameter
        row |= dict(zip(("conf.low", "conf.high"), self.bounds or (), strict=False))
        row |= {"method": self.method, "alternative": self.alternative}
        return pd.DataFrame({name: [value] for name, value in row.items() if value is not None}, [1])

    def __repr__(self) -> str:
        parts = []
        for each in (self.statistic, self.parameter):
            if each is not None:
                numbers = np.ravel(each).tolist()
                if each is self.parameter:
                    # A test that simulates has no degrees of freedom.
                    numbers = [None if math.isnan(number) else number for number in numbers]
                cells = format_numbers(numbers, max(1, settings.digits - 2))
                parts += [f"{name} = {cell.strip()}" for name, cell in zip(each.index, cells, strict=True)]
        tail = None if math.isnan(self.p_value) else self.p_value
        (p_value,) = format_p_values([tail], max(1, settings.digits - 3))
        parts.append(f"p-value {p_value}" if p_value.startswith("<") else f"p-value = {p_value}")
        lines = ["", *(f"\t{line}" for line in _wrapped(self.method)), "", f"data:  {self.data_name}"]
        lines += _wrapped(", ".join(parts))
        if self.alternative and isinstance(self.null_value, NamedNumber):
            claim = f"{SIDES[self.alternative]} {format_number(self.null_value)}"
            lines.append(f"alternative hypothesis: true {self.null_value.name} is {claim}")
        elif self.alternative:
            lines.append(f"alternative hypothesis: {self.alternative}")
        if isinstance(self.null_value, pd.Series):
            cells = format_numbers(self.null_value.tolist())
            lines += ["null values:", vector_text(list(self.null_value.index), cells)]
        if self.bounds and self.conf_level:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.bounds)))
        if self.estimates:
            cells = format_numbers(list(self.estimates.values()))
            lines += ["sample estimates:", vector_text(list(self.estimates), cells)]
        return "\n".join([*lines, ""])


def _wrapped(text: str) -> list[str]:
    width = math.floor(0.9 * settings.width) - 1
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)


def number_columns(name: str, data: object) -> list[np.ndarray]:
    """The columns of a vector, a matrix or a frame, NaN where missing. They may share memory with `data`."""
    if isinstance(data, Report):
        raise DataError(f"{name} must be a vector of numbers, not {getattr(data, 'description', 'a result')}")
    return columns_of(name, unlabelled(name, data)).cells


def sample_of(name: str, values: object) -> np.ndarray:
    """One vector of finite or missing numbers."""
    columns = number_columns(name, values)
    if len(columns) != 1:
        raise DataError(f"{name} must be one vector, but has {len(columns)} columns")
    (vector,) = columns
    if np.count_nonzero(np.isinf(vector)):
        raise DataError(f"{name} has an infinite value")
    return vector


def sided(alternative: str, below: float, above: float) -> float:
    """The p-value, from the probabilities of a statistic at most, and at least, the observed one."""
    return float(
        below
        if alternative == "less"
        else above
        if alternative == "greater"
        else min(2 * min(below, above), 1)
    )


def chi_squared_test(method: str, name: str, statistic: float, df: float, data: str) -> HypothesisTest:
    """A test that rejects for large values of a statistic with a chi-squared law."""
    return HypothesisTest(
        method=method,
        statistic=NamedNumber.of(name, statistic),
        parameter=NamedNumber.of("df", df),
        p_value=float(special.chdtrc(df, statistic)),
        data=data,
    )


def f_test(method: str, name: str, statistic: float, dfs: dict[str, float], data: str) -> HypothesisTest:
    """A test that rejects for large values of a statistic with an F law."""
    return HypothesisTest(
        method=method,
        statistic=NamedNumber.of(name, statistic),
        parameter=pd.Series(np.array(list(dfs.values()), float), pd.Index(list(dfs))),
        p_value=float(special.fdtrc(*dfs.values(), statistic)),
        data=data,
    )
