"""The coefficients' covariance, table and Wald intervals."""

from collections.abc import Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from rstep.arguments import probability
from rstep.display.numbers import Cell, format_numbers
from rstep.display.statistics import coefficient_text
from rstep.errors import ArgumentError, ModelError, did_you_mean
from rstep.generics import vcov
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit, MultipleFit

# Coefficients or terms by name, or by number from 1.
Chosen: TypeAlias = str | int | Sequence[str | int] | np.ndarray | pd.Index | pd.Series


def labelled_square(fit: Fit, matrix: np.ndarray, complete: bool) -> pd.DataFrame:
    """A matrix over the coefficients, in which aliased ones are NaN or, unless `complete`, left out."""
    aliased = np.isnan(fit.estimates)
    if complete:
        names = fit.design.index
        cells = np.where(aliased | aliased[:, None], np.nan, matrix)
    else:
        names = pd.Index(list(compress(fit.design.names, ~aliased)))
        cells = matrix[~aliased][:, ~aliased]
    return pd.DataFrame(cells, names, names.view(), copy=False)


def scaled_covariance(fit: LikelihoodFit, dispersion: float, complete: bool) -> pd.DataFrame:
    root = fit.solution.root
    return labelled_square(fit, dispersion * (root @ root.T), complete)


@vcov.register_main
def _vcov(object: LikelihoodFit, complete: bool = True) -> pd.DataFrame:
    return scaled_covariance(object, object.dispersion, complete)


@vcov.register
def _joint(object: MultipleFit, complete: bool = True) -> pd.DataFrame:
    within = scaled_covariance(object.first, 1.0, complete)
    names = [f"{response}:{name}" for response in object.step_labels for name in within.index]
    between = object.cross_products / (object.df_residual or np.nan)
    return pd.DataFrame(np.kron(between, within), names, names)


def standard_errors(fit: LikelihoodFit, dispersion: float | None = None) -> np.ndarray:
    root = fit.solution.root
    return np.sqrt((fit.dispersion if dispersion is None else dispersion) * np.einsum("ij,ij->i", root, root))


def critical_value(level: float, df: float | None) -> float:
    """The half-width, in standard errors, of a two-sided interval; `df` None means the normal law."""
    tail = (1 + probability("level", level)) / 2
    return float(special.ndtri(tail) if df is None else special.stdtrit(df, tail))


class CoefficientTable:
    """Estimates with their t tests on `df` degrees of freedom, or z tests if that is None."""

    def __init__(
        self, names: Sequence[str], estimates: np.ndarray, errors: np.ndarray, df: float | None
    ) -> None:
        self.names = names
        self.aliased = np.isnan(estimates)
        letter = "z" if df is None else "t"
        with np.errstate(all="ignore"):
            ratios = estimates / errors
        tails = special.ndtr(-np.abs(ratios)) if df is None else special.stdtr(df, -np.abs(ratios))
        self.columns = {
            "Estimate": estimates,
            "Std. Error": errors,
            f"{letter} value": ratios,
            f"Pr(>|{letter}|)": 2 * tails,
        }

    def to_pandas(self) -> pd.DataFrame:
        kept = ~self.aliased
        cells = np.array(list(self.columns.values())).T[kept]
        return pd.DataFrame(
            cells, pd.Index(list(compress(self.names, kept))), pd.Index(list(self.columns)), copy=False
        )

    def text(self) -> str:
        """The table under its "Coefficients:" heading."""
        if not len(self.names):
            return "No Coefficients"
        cells: dict[str, list[Cell]] = {name: column.tolist() for name, column in self.columns.items()}
        aliased = np.flatnonzero(self.aliased).tolist()
        for column in cells.values():
            for row in aliased:
                column[row] = None
        remark = f" ({len(aliased)} not defined because of singularities)" if aliased else ""
        return f"Coefficients:{remark}\n{coefficient_text(self.names, cells)}"


def chosen_coefficients(fit: Fit, parm: Chosen | None) -> list[int]:
    """The positions of the coefficients that `parm` gives by name, or by number from 1."""
    return chosen_places(fit.design.names, parm, "coefficient", "parm")


def chosen_places(names: Sequence[str], given: Chosen | None, noun: str, argument: str) -> list[int]:
    """The positions from 0 of what is `given` by name, by a mask, by number from 1, or by negative numbers."""
    if given is None:
        return list(range(len(names)))
    wanted = np.array(given, dtype=object, ndmin=1).tolist()
    if wanted and all(isinstance(each, bool | np.bool_) for each in wanted):
        if len(wanted) != len(names):
            raise ArgumentError(f"a mask in {argument} needs {len(names)} values, one for each {noun}")
        return np.flatnonzero(wanted).tolist()
    if wanted and all(each in range(-len(names), 0) for each in wanted):
        return [place for place in range(len(names)) if -1 - place not in wanted]
    for each in wanted:
        if isinstance(each, str) and each not in names:
            raise ArgumentError(f"the model has no {noun} {each!r}.{did_you_mean(each, names)}")
        if not isinstance(each, str) and each not in range(1, len(names) + 1):
            raise ArgumentError(
                f"{argument} counts the {noun}s from 1 to {len(names)}, so it cannot be {each}"
            )
    return [names.index(each) if isinstance(each, str) else int(each) - 1 for each in wanted]


def interval_table(fit: Fit, chosen: list[int], bounds: np.ndarray, level: float) -> pd.DataFrame:
    """`bounds` is len(chosen) × 2."""
    return pd.DataFrame(
        bounds, pd.Index([fit.design.names[j] for j in chosen]), pd.Index(interval_columns(level))
    )


def interval_columns(level: float) -> list[str]:
    percents = format_numbers([50 * (1 - level), 50 * (1 + level)], 3, scipen=100)
    return [f"{percent.strip()} %" for percent in percents]


def wald_bounds(estimates: np.ndarray, errors: np.ndarray, df: float | None, level: float) -> np.ndarray:
    """A row of two limits for each estimate."""
    return estimates[:, None] + critical_value(level, df) * errors[:, None] * [-1, 1]


def wald_intervals(
    fit: Fit, errors: np.ndarray, df: float | None, parm: Chosen | None, level: float
) -> pd.DataFrame:
    chosen = chosen_coefficients(fit, parm)
    return interval_table(fit, chosen, wald_bounds(fit.estimates[chosen], errors[chosen], df, level), level)


def refuse_aliased(function: str, fit: LikelihoodFit, remedy: str) -> None:
    if fit.rank < fit.design.width:
        name = fit.design.names[int(np.isnan(fit.estimates).argmax())]
        raise ModelError(
            f"{function} needs a model without aliased coefficients, but {name} is one; {remedy}"
        )
