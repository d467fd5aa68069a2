"""broom's `augment`: the data, with what a fit says of each row."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from rstep.arguments import choose, warn_unused
from rstep.base.types import DataLike
from rstep.diagnostics.influence import Influence
from rstep.display.export import only_counts
from rstep.errors import ArgumentError, DataError
from rstep.formula.newdata import new_frame
from rstep.formula.rows import Rows, is_among
from rstep.formula.same_rows import check_same_numbers
from rstep.formula.source import as_table
from rstep.generics import augment as augment
from rstep.generics import predict
from rstep.language.syntax import names_in
from rstep.models.fit import Fit
from rstep.models.generalized import GeneralizedFit
from rstep.models.linear import LinearFit
from rstep.models.robust.fit import ReweightedFit, RobustFit
from rstep.models.robust.m import MFit

Columns = dict[str, np.ndarray]


def prediction_columns(fit: Fit, newdata: pd.DataFrame | None, se_fit: bool, **settings: object) -> Columns:
    """The columns for `newdata`, or for the rows of the model frame."""
    result = predict(fit, newdata, se_fit=se_fit, **settings)
    values = np.atleast_2d((result.fit if se_fit else result).to_numpy().T)
    columns = dict(zip((".fitted", ".lower", ".upper"), values, strict=False))
    columns |= {".se.fit": result.se_fit.to_numpy()} if se_fit else {}
    if newdata is None and values.shape[1] > len(fit.frame):
        return {name: column[fit.frame.rows.complete] for name, column in columns.items()}
    return columns


def _diagnostics(found: Influence, kind: str, residual: str) -> Columns:
    """`kind` is the type of residual that is standardized, and `residual` the type that is shown."""
    fit = found.fit
    standardized = found.standardized(found.pearson if kind == "pearson" else found.deviance)
    columns = {".hat": found.hat, ".sigma": found.sigma, ".cooksd": found.cooks(), ".std.resid": standardized}
    if fit.nobs < len(fit.frame):
        for name, blank in _blanks(found).items():
            padded = np.full(len(fit.frame), blank)
            padded[found.used] = columns[name]
            columns[name] = padded
    return {".resid": fit.residuals_of(residual)} | columns


def _blanks(found: Influence) -> dict[str, float]:
    """The diagnostics of a row that has no part in the fit, so that leaving it out changes nothing."""
    return {".hat": 0.0, ".sigma": found.overall_sigma, ".cooksd": 0.0, ".std.resid": math.nan}


def _places_in(data: pd.DataFrame, rows: Rows, count: int) -> np.ndarray | None:
    """Where `data` has the fit's `count` rows, by their labels. None means that it has just those, in order."""
    if data.index.equals(rows.index):
        return None
    if data.index.equals(rows.labels):
        return rows.positions
    if data.index.is_unique and is_among(rows.index, data.index).all():
        return data.index.get_indexer(rows.index)
    if len(data) == count and isinstance(data.index, pd.RangeIndex):
        return None
    raise DataError("data does not have the fit's rows; for other rows, use newdata")


def _on_rows_of(data: pd.DataFrame, fit: Fit, columns: Columns, blanks: Mapping[str, float]) -> Columns:
    """The columns for `data`: the fit's rows, or a frame that has them among others, under their labels."""
    places = _places_in(data, fit.frame.rows, len(fit.frame))
    check_same_numbers(data, places, fit.frame)
    if places is None:
        return columns
    spread = {name: np.full(len(data), blanks.get(name, math.nan)) for name in columns}
    for name, column in columns.items():
        spread[name][places] = column
    return spread


def new_residuals(fit: Fit, newdata: pd.DataFrame, fitted: np.ndarray) -> Columns:
    response = fit.terms.formula.response
    assert response is not None, "a fit has a response"
    needed = [name for name in names_in(response) if not np.isscalar(fit.frame.source.variables.get(name))]
    if not set(needed) <= set(map(str, newdata.columns)):
        return {}
    return {".resid": new_frame(fit.frame, newdata, with_response=True)[0].response - fitted}


def _with_residuals(
    fit: Fit, predicted: Callable[[pd.DataFrame], Columns]
) -> Callable[[pd.DataFrame], Columns]:
    def new_rows(rows: pd.DataFrame) -> Columns:
        columns = predicted(rows)
        return columns | new_residuals(fit, rows, columns[".fitted"])

    return new_rows


def augmented(
    fit: Fit,
    data: DataLike | None,
    newdata: DataLike | None,
    own_rows: Callable[[], Columns],
    new_rows: Callable[[pd.DataFrame], Columns],
    blanks: Mapping[str, float],
) -> pd.DataFrame:
    """The table with the columns that `own_rows` gives for the model frame, or `new_rows` for `newdata`.

    Rows of `data` that the fit left out get `blanks`, or else NaN.
    """
    if data is not None and newdata is not None:
        raise ArgumentError("give data, which has the fit's own rows, or newdata, not both")
    given = newdata if data is None else data
    table = fit.model if given is None else _as_frame(given)
    table = table.assign(
        **(_on_rows_of(table, fit, own_rows(), blanks) if newdata is None else new_rows(table))
    )
    if not only_counts(table.index) and ".rownames" not in table:
        table.insert(0, ".rownames", table.index.to_flat_index())
    return table


@augment.register_main
def _linear(
    x: LinearFit,
    data: DataLike | None = None,
    newdata: DataLike | None = None,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float | None = None,
) -> pd.DataFrame:
    found = Influence("augment", x)

    def predicted(rows: pd.DataFrame | None) -> Columns:
        return prediction_columns(x, rows, se_fit, interval=interval, level=conf_level)

    def own_rows() -> Columns:
        return predicted(None) | _diagnostics(found, "deviance", "response")

    return augmented(
        x, data, newdata, own_rows, _with_residuals(x, predicted), _blanks(found) | {".cooksd": math.nan}
    )


@augment.register
def _generalized(
    x: GeneralizedFit,
    data: DataLike | None = None,
    newdata: DataLike | None = None,
    type_predict: str = "link",
    type_residuals: str = "deviance",
    se_fit: bool = False,
) -> pd.DataFrame:
    found = Influence("augment", x)
    scale = choose("type_predict", type_predict, ["link", "response"])
    kind = choose("type_residuals", type_residuals, ["deviance", "pearson"])
    if newdata is not None:
        warn_unused("with newdata, which gets no residuals", type_residuals=kind != "deviance")

    def predicted(rows: pd.DataFrame | None) -> Columns:
        return prediction_columns(x, rows, se_fit, type=scale)

    def own_rows() -> Columns:
        return predicted(None) | _diagnostics(found, kind, kind)

    return augmented(x, data, newdata, own_rows, predicted, _blanks(found) | {".cooksd": math.nan})


def _as_frame(data: DataLike) -> pd.DataFrame:
    table = as_table(data)
    if isinstance(table, pd.DataFrame):
        return table
    columns = {name: np.asarray(v) if isinstance(v, pd.Series) else v for name, v in table.items()}
    return pd.DataFrame(columns, None if any(map(np.ndim, columns.values())) else [0])


@augment.register
def _robust(
    x: RobustFit,
    data: DataLike | None = None,
    newdata: DataLike | None = None,
    se_fit: bool = False,
    interval: str = "none",
    conf_level: float | None = None,
) -> pd.DataFrame:
    if not isinstance(x, ReweightedFit) and (se_fit or interval != "none" or conf_level is not None):
        raise ArgumentError(f"{x.description} has no standard errors or intervals")

    def predicted(rows: pd.DataFrame | None) -> Columns:
        if isinstance(x, ReweightedFit):
            return prediction_columns(x, rows, se_fit, interval=interval, level=conf_level)
        return {".fitted": x.fitted_array if rows is None else predict(x, rows).to_numpy()}

    def own_rows() -> Columns:
        return predicted(None) | {".resid": x.residual_array} | (_last_step(x) if isinstance(x, MFit) else {})

    return augmented(x, data, newdata, own_rows, _with_residuals(x, predicted), {})


def _last_step(fit: MFit) -> Columns:
    """broom's columns for the last reweighted step of an rlm fit, two of which are always NA."""
    prior = 1.0 if fit.frame.weights is None else fit.frame.weights
    weights = fit.robustness if fit.counts_cases else fit.robustness * prior
    basis = np.linalg.qr(fit.design.matrix()[:, ~np.isnan(fit.estimates)] * np.sqrt(weights)[:, None])[0]
    hat = np.sum(basis**2, axis=1)
    squares = prior * fit.residual_array**2
    with np.errstate(divide="ignore", invalid="ignore"):
        sigma = np.sqrt((squares.sum() - squares / (1 - hat)) / (fit.df_residual - 1))
    missing = np.full(len(hat), math.nan)
    return {".hat": hat, ".sigma": sigma, ".cooksd": missing, ".std.resid": missing}
