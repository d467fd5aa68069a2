"""The families of power transformations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable
from rstep.base.types import MatrixLike, VectorLike
from rstep.display.numbers import format_number
from rstep.errors import ArgumentError, DataError
from rstep.inference.htest import (
    number_columns,
    sample_of,
)


@np.errstate(all="ignore")
def _from_logs(logs: np.ndarray, powers: np.ndarray) -> np.ndarray:
    """SciPy's `boxcox`, which does not use the processor's vector instructions."""
    return np.where(abs(powers) < 1e-19, logs, np.expm1(powers * logs) / powers)


def box_cox(values: np.ndarray, powers: np.ndarray) -> np.ndarray:
    return _from_logs(np.log(values), powers)


def yeo_johnson(values: np.ndarray, powers: np.ndarray) -> np.ndarray:
    return np.sign(values) * _from_logs(np.log1p(abs(values)), np.where(values < 0, 2 - powers, powers))


@dataclass(frozen=True)
class PowerFamily:
    """The derivative of a transformed value is exp((power - 1) × `log_slope(value)`)."""

    name: str
    transform: Callable[[np.ndarray, np.ndarray], np.ndarray]
    log_slope: Callable[[np.ndarray], np.ndarray]
    needs_positive: bool

    def check(self, values: np.ndarray) -> None:
        if self.needs_positive and (values <= 0).any():
            raise DataError(
                f"{self.name} needs positive values, not {np.nanmin(values):g}; yjPower takes any"
            )


FAMILIES = {
    "bcPower": PowerFamily("bcPower", box_cox, np.log, True),
    "yjPower": PowerFamily(
        "yjPower", yeo_johnson, lambda values: np.sign(values) * np.log1p(abs(values)), False
    ),
}


def _transformed(
    family: PowerFamily, U: MatrixLike, lambda_: VectorLike, adjusted: bool
) -> np.ndarray | pd.Series | pd.DataFrame:
    values = np.column_stack(number_columns("U", U))
    powers = sample_of("lambda_", lambda_)
    if len(powers) not in (1, values.shape[1]):
        raise ArgumentError(f"lambda_ must have one power, or one for each of the {values.shape[1]} columns")
    family.check(values)
    result = family.transform(values, powers)
    if adjusted:
        result *= np.exp((1 - powers) * np.nanmean(family.log_slope(values), axis=0))
    if isinstance(U, pd.DataFrame):
        pairs = zip(U.columns, np.resize(powers, U.shape[1]), strict=True)
        return pd.DataFrame(
            result, U.index, [f"{name}^{format_number(round(power, 2))}" for name, power in pairs]
        )
    return (
        pd.Series(result[:, 0], U.index)
        if isinstance(U, pd.Series)
        else result.reshape(np.asarray(U).shape)[()]
    )


@abbreviable
def bcPower(
    U: MatrixLike, lambda_: VectorLike, jacobian_adjusted: bool = False
) -> np.ndarray | pd.Series | pd.DataFrame:
    """car's `bcPower`: the Box-Cox transformation (U^λ - 1) / λ, with a power for each column.

    >>> from rstep import *
    >>> bcPower([1, 4, 9], 0.5).round(6).tolist()
    [0.0, 2.0, 4.0]
    """
    return _transformed(FAMILIES["bcPower"], U, lambda_, jacobian_adjusted)


@abbreviable
def yjPower(
    U: MatrixLike, lambda_: VectorLike, jacobian_adjusted: bool = False
) -> np.ndarray | pd.Series | pd.DataFrame:
    """car's `yjPower`: Yeo and Johnson's transformation, which takes negative values too.

    >>> from rstep import *
    >>> yjPower([-1, 0, 3], 0.5).round(3).tolist()
    [-1.219, 0.0, 2.0]
    """
    return _transformed(FAMILIES["yjPower"], U, lambda_, jacobian_adjusted)
