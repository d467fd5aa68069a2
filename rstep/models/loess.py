"""Local regression on a formula, with its predictions and its summary."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, abbreviable_beside, choose, number, warn_unused, whole_number
from rstep.base.types import DataLike, InData, MatrixLike, VectorLike
from rstep.base.values import Attributes, Vector, doubles, is_numbered, objects
from rstep.display.numbers import format_number, format_numbers
from rstep.display.options import report_digits
from rstep.display.report import Report
from rstep.errors import ArgumentError, DataError, FormulaError, ModelError, warn
from rstep.formula.design import Design, build_design
from rstep.formula.frame import ModelFrame
from rstep.formula.newdata import new_frame
from rstep.formula.source import is_table
from rstep.formula.terms import Terms
from rstep.generics import fitted, predict, refuse, summary, tidy
from rstep.models.call import Call, record_model
from rstep.models.coefficients import chosen_places
from rstep.models.components import Components
from rstep.models.decomposition import components_text
from rstep.models.fit import Fit
from rstep.models.inputs import FormulaLike, NaAction
from rstep.numerics.loess import Settings, Surface, Unfittable, trimmed_spreads

Predicted: TypeAlias = pd.Series | np.ndarray | Vector
MOST_PREDICTORS = 4
# Standard errors and exact statistics need memory for every pair of rows.
MOST_PAIRED_ROWS = 10_000
CONTROLS = ("surface", "statistics", "trace_hat", "cell", "iterations")


def _predictors(terms: Terms) -> list[str]:
    return list(dict.fromkeys(label for term in terms.terms for label in term))


def _points(frame: ModelFrame) -> np.ndarray:
    return np.column_stack([frame.numeric(label) for label in _predictors(frame.terms)])


def surface_of(x: np.ndarray, y: np.ndarray, weights: np.ndarray, settings: Settings) -> Surface:
    """The fit, or an error that says why there is none."""
    if settings.span > 1:
        raise ArgumentError(f"span can be at most 1, not {settings.span:g}; lower it, or raise enp_target")
    varying = x.shape[1]
    needed = math.comb(varying + settings.degree, varying) - sum(settings.drop_square)
    if settings.span * len(y) < needed + 1 or not np.ptp(x, axis=0).all():
        raise ModelError(f"each local fit needs over {needed} points, and predictors that vary; raise span")
    try:
        return Surface(x, y, weights, settings)
    except Unfittable as error:
        raise ModelError(f"the local fits failed ({error}); raise span or lower degree") from None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LoessFit(Fit):
    """`s` is the residual scale, and `enp` the equivalent number of parameters. There are no coefficients."""

    settings: Settings
    surface: Surface
    divisor: np.ndarray
    family: str
    normalize: bool

    description = "a loess fit"
    components = (
        *("n", "fitted", "residuals", "enp", "s", "one_delta", "two_delta", "trace_hat", "divisor", "robust"),
        *("call", "terms", "xnames", "x", "y", "weights"),
    )
    favoured = ()  # type: ignore[assignment]
    internals = ("settings", "surface", "shown", "at", "coefficients", "rank", "df_residual")
    residual_types = ("response", "working")
    r_class = ("loess",)

    @classmethod
    def from_frame(cls, call: Call, frame: ModelFrame) -> Self:
        labels = _predictors(frame.terms)
        if not 1 <= len(labels) <= MOST_PREDICTORS or frame.offset is not None:
            raise FormulaError(f"loess() takes 1 to {MOST_PREDICTORS} numeric predictors, and no offset")
        # As in R, a row of weight zero still counts as a neighbour, so the rows that a fold holds out must go.
        used = slice(None) if frame.training is None or frame.weights is None else frame.weights > 0
        x = _points(frame)[used]
        family = choose("family", call.get("family", "gaussian"), ["gaussian", "symmetric"])
        settings = _settings(call, labels, len(x), family)
        is_scaled = bool(call.get("normalize", True))
        divisor = trimmed_spreads(x) if is_scaled and len(labels) > 1 and len(x) > 3 else np.ones(len(labels))
        if not divisor.all():
            raise DataError(f"{labels[divisor.argmin()]} is nearly constant, so it cannot be normalized")
        prior = np.ones(len(x)) if frame.weights is None else frame.weights[used]
        surface = surface_of(x / divisor, frame.response[used], prior, settings)
        if surface.trouble:
            warn(
                "some neighbourhoods have too few distinct values for the local fit; raise span or lower degree"
            )
        return cls(
            call=call,
            design=build_design(frame),
            estimates=np.empty(0),
            settings=settings,
            surface=surface,
            divisor=divisor,
            family=family,
            normalize=is_scaled,
        )

    def predictor(self, design: Design) -> np.ndarray:
        if design is self.design and len(self.surface.fitted) == design.height:
            return self.surface.fitted
        return self.at(_points(design.frame))

    def at(self, points: np.ndarray, errors: bool = False) -> np.ndarray:
        try:
            return self.surface.at(points / self.divisor, errors)
        except Unfittable as error:
            raise ModelError(f"the local fits are singular ({error}); raise span or lower degree") from None

    def residual_scale(self) -> float:
        return self.surface.statistic("residual_scale")

    @property
    def coefficients(self) -> NoReturn:
        refuse("coef", self)

    @property
    def df_residual(self) -> NoReturn:
        refuse("df_residual", self)

    def __getattr__(self, name: str) -> Any:
        if name in ("s", "trace_hat", "enp", "one_delta", "two_delta"):
            return self.surface.statistic("residual_scale" if name == "s" else name)
        return super().__getattr__(name)

    def shown(self, values: pd.Series) -> pd.Series | np.ndarray:
        """R names its predictions, except for two complete ones whose rows are merely numbered."""
        is_bare = self.frame.source.r_rules and is_numbered(values.index.to_numpy()) and not values.hasnans
        return values.to_numpy() if is_bare and len(values) == 2 else values

    @property
    def n(self) -> int:
        return len(self.frame)

    @property
    def fitted(self) -> pd.Series | np.ndarray:
        values = self.frame.rows.labelled(self.fitted_array, padded=False)
        return values.to_numpy() if self.frame.source.r_rules else values

    @property
    def robust(self) -> np.ndarray:
        return self.surface.robustness.copy()

    @property
    def xnames(self) -> list[str]:
        return _predictors(self.terms)

    @property
    def x(self) -> pd.DataFrame:
        return self.frame.rows.labelled(_points(self.frame), self.xnames, padded=False)

    @property
    def weights(self) -> np.ndarray:  # type: ignore[override]
        return np.ones(self.n) if self.frame.weights is None else self.frame.weights.copy()

    def __repr__(self) -> str:
        scale = "Standard Error" if self.family == "gaussian" else "Scale Estimate"
        return (
            f"Call:\n{self.call!r}\n\nNumber of Observations: {self.n} \n"
            f"Equivalent Number of Parameters: {format_number(round(self.enp, 2))} \n"
            f"Residual {scale}: {format_number(self.s, report_digits())} "
        )


@abbreviable
def loess_control(
    surface: str = "interpolate",
    statistics: str = "approximate",
    trace_hat: str = "exact",
    cell: float = 0.2,
    iterations: int = 4,
) -> dict[str, Any]:
    """R's `loess.control`. With `surface="direct"`, a fit predicts beyond its data.

    >>> from rstep import *
    >>> loess_control(surface="d")["surface"]
    'direct'
    """
    return {
        "surface": choose("surface", surface, ["interpolate", "direct"]),
        "statistics": choose("statistics", statistics, ["approximate", "exact"]),
        "trace_hat": choose("trace_hat", trace_hat, ["exact", "approximate"]),
        "cell": number("cell", cell, 1e-6),
        "iterations": whole_number("iterations", iterations, 1, 1000),
    }


def _marked(name: str, given: VectorLike | None, labels: Sequence[str]) -> tuple[bool, ...]:
    """A mask of the predictors that are given by name, by number from 1, or by a mask."""
    if given is None or given is False:
        return (False,) * len(labels)
    places = chosen_places(labels, given, "predictor", name)
    return tuple(place in places for place in range(len(labels)))


def _settings(call: Call, labels: Sequence[str], rows: int, family: str) -> Settings:
    span = call.get("span")
    if span is not None and call.get("enp_target") is not None:
        raise ArgumentError("give span or enp_target, not both")
    order = whole_number("degree", call.get("degree", 2), 0, 2)
    dropped = _marked("drop_square", call.get("drop_square"), labels)
    fixed = _marked("parametric", call.get("parametric"), labels)
    if all(fixed) or (any(dropped) and (order < 2 or len(labels) == 1)):
        raise ArgumentError("parametric must leave a predictor, and drop_square needs two and degree=2")
    if call.get("enp_target") is not None:
        parameters = math.comb(len(labels) + order, order) - sum(dropped)
        span = 1.2 * parameters / number("enp_target", call.get("enp_target"), 1e-6)
    # The exact trace takes time for every pair of rows.
    usual = {"trace_hat": "approximate"} if rows > MOST_PAIRED_ROWS else {}
    own = call.given(CONTROLS)
    chosen = loess_control(**{**usual, **call.get("control", {}), **own})
    if chosen["statistics"] == "exact" and rows > MOST_PAIRED_ROWS:
        raise DataError(f'statistics="exact" takes at most {MOST_PAIRED_ROWS:,} rows')
    if family == "gaussian":
        chosen["iterations"] = 1
    share = 0.75 if span is None else number("span", span, 1e-9)
    return Settings(span=share, degree=order, parametric=fixed, drop_square=dropped, **chosen)


@abbreviable_beside(*CONTROLS, closed=True)
def loess(
    formula: FormulaLike,
    data: DataLike | None = None,
    weights: InData | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
    *,
    span: float | None = None,
    enp_target: float | None = None,
    degree: int | None = None,
    parametric: VectorLike | None = None,
    drop_square: VectorLike | None = None,
    normalize: bool | None = None,
    family: str | None = None,
    control: Mapping[str, Any] | None = None,
    **controls: Any,
) -> LoessFit:
    """R's `loess`: local polynomials of `degree` 2, each fitted to the nearest share `span` (0.75) of the rows.

    `family="symmetric"` resists outliers. Other arguments are those of `loess_control`.

    >>> from rstep import *
    >>> predict(loess("dist ~ speed", dataset("cars")), {"speed": [10, 20]}).round(2).tolist()
    [21.87, 56.46]
    """
    unused = {name: None for name in CONTROLS if name not in controls}
    call, frame = record_model(
        "loess", formula, data=data, weights=weights, subset=subset, na_action=na_action, span=span,
        enp_target=enp_target, degree=degree, parametric=parametric, drop_square=drop_square,
        normalize=normalize, family=family, control=control, **controls | unused,
    )  # fmt: skip
    fit = LoessFit.from_frame(call, frame)
    if fit.family == "gaussian":
        # A result of `loess_control` always has the default, 4.
        asked = {**(control or {}), **controls}.get("iterations")
        warn_unused('without family="symmetric"', iterations=asked not in (None, 1, 4))
    return fit


@dataclass(frozen=True, repr=False)
class LoessPrediction(Components):
    """What `predict(..., se=True)` returns; `df` is for t intervals."""

    fit: Predicted
    se_fit: Predicted
    residual_scale: float
    df: float

    description = "a prediction"
    components = ("fit", "se_fit", "residual_scale", "df")

    def __repr__(self) -> str:
        return components_text(self)


def _new_points(fit: LoessFit, newdata: DataLike | MatrixLike) -> pd.DataFrame:
    if is_table(newdata) and not isinstance(newdata, np.ndarray):
        frame, gaps = new_frame(fit.frame, newdata)
        return frame.rows.labelled(np.where(gaps[:, None], np.nan, _points(frame)), fit.xnames)
    points = np.asarray(newdata)
    if points.dtype.kind not in "fiub" or (points.shape[1:] or (1,)) != (len(fit.xnames),):
        raise DataError(f"newdata must be a data frame, or numbers with a column for {', '.join(fit.xnames)}")
    points = points.reshape(-1, len(fit.xnames)).astype(float)
    if isinstance(newdata, pd.Series):
        return pd.DataFrame(points, newdata.index)
    return pd.DataFrame(points, np.arange(len(points)) + fit.frame.source.r_rules)


def _grid_attrs(newdata: object) -> Attributes | None:
    """The dimensions of R's predictions on a frame that is laid out as `expand.grid` does it."""
    if not isinstance(newdata, pd.DataFrame) or any(dtype.kind not in "fi" for dtype in newdata.dtypes):
        return None
    axes = [column.unique() for _, column in newdata.items()]
    sizes = tuple(map(len, axes))
    if len(sizes) < 2 or min(sizes) < 2 or math.prod(sizes) != len(newdata):
        return None
    columns = [each.ravel("F") for each in np.meshgrid(*axes, indexing="ij")]
    if not np.array_equal(newdata.to_numpy().T, columns):
        return None
    labels = [
        objects(f"{name}={text}" for text in format_numbers(axis.tolist()))
        for name, axis in zip(newdata, axes, strict=True)
    ]
    return {"dim": sizes, "dimnames": tuple(labels), "dimnames.names": tuple(newdata)}


@predict.register
def _predict(
    object: LoessFit, newdata: DataLike | MatrixLike | None = None, se: bool = False
) -> Predicted | LoessPrediction:
    if newdata is None and not se:
        return _fitted(object)
    if se and object.n > MOST_PAIRED_ROWS:
        raise DataError(f"loess gives standard errors for at most {MOST_PAIRED_ROWS:,} rows")
    table = object.x if newdata is None else _new_points(object, newdata)
    points = table.to_numpy()
    grid = _grid_attrs(newdata) if object.frame.source.r_rules else None

    def shown(values: np.ndarray) -> Predicted:
        return object.shown(pd.Series(values, table.index)) if grid is None else doubles(values, grid)

    values = shown(object.at(points))
    if not se:
        return values
    errors = shown(object.at(points, errors=True))
    return LoessPrediction(values, errors, object.residual_scale(), object.one_delta**2 / object.two_delta)


@fitted.register
def _fitted(object: LoessFit) -> pd.Series | np.ndarray:
    values = object.frame.rows.labelled(object.fitted_array)
    return values.to_numpy() if object.frame.source.r_rules else values


@dataclass(frozen=True, repr=False)
class LoessSummary(Report):
    """The fit's text with its settings. It has the fit's components too."""

    fit: LoessFit

    description = "the summary of a loess fit"

    def __getattr__(self, name: str) -> object:
        if name not in LoessFit.components:
            raise AttributeError(f"{self.description} has no component {name!r}")
        return getattr(self.fit, name)

    def __repr__(self) -> str:
        fit = self.fit
        chosen = fit.settings

        def words(*flags: bool) -> str:
            return " ".join(str(flag).upper() for flag in flags)

        repeats = f"\t    iterations = {chosen.iterations}" if fit.family == "symmetric" else ""
        cell = f"\t  cell = {format_number(chosen.cell)}" if chosen.surface == "interpolate" else ""
        lines = [
            repr(fit),
            f"Trace of smoother matrix: {format_number(round(fit.trace_hat, 2))}  ({chosen.trace_hat})",
            "",
            "Control settings:",
            f"  span     :  {format_number(chosen.span)} ",
            f"  degree   :  {chosen.degree} ",
            f"  family   :  {fit.family}{repeats}",
            f"  surface  :  {chosen.surface}{cell}",
            f"  normalize:  {words(fit.normalize)}",
            f" parametric:  {words(*chosen.parametric)}",
            f"drop.square:  {words(*chosen.drop_square)} ",
        ]
        return "\n".join(lines)


summary.register(LoessFit, lambda object: LoessSummary(object))
tidy.register(LoessFit, lambda x, *_, **__: refuse("tidy", x))
