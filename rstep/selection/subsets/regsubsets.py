"""leaps' `regsubsets`: reading its arguments."""

import inspect
import string
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import wraps
from typing import Any, ParamSpec

import numpy as np
import pandas as pd

from rstep.arguments import abbreviable, choose, flag, whole_number
from rstep.base.alignment import in_order_of
from rstep.base.types import DataLike, InData, MatrixLike, VectorLike
from rstep.errors import ArgumentError, DataError, ModelError, did_you_mean, warn
from rstep.formula.design import Design
from rstep.formula.source import owned
from rstep.formula.terms import Formula
from rstep.formula.values import NotNumbers, from_python, numbers
from rstep.language.caller import Caller
from rstep.language.syntax import Apply, Constant, Name, Node
from rstep.models.call import record_call
from rstep.models.inputs import FormulaLike, NaAction
from rstep.models.linear import LinearFit, lm
from rstep.selection.departures import warn_of_lost_rows, warn_of_zero_weights
from rstep.selection.subsets.columns import METHODS, Settings, best_columns
from rstep.selection.subsets.search_result import NOTHING_TO_CHOOSE, BestSubsets, TypedCall
from rstep.selection.subsets.search_summary import SubsetsSummary
from rstep.selection.wide_design import refuse_extremes

DEFAULT_NVMAX = 8
# Past these, leaps wants really_big.
BIG_COLUMNS = 50
BIG_NBEST = 40
MAX_NBEST = 10_000

Arguments = ParamSpec("Arguments")


def _showing_call(function: Callable[Arguments, BestSubsets]) -> Callable[Arguments, BestSubsets]:
    """leaps prints the call as it was typed: in the user's order, and with only the names that they gave."""
    positions = list(inspect.signature(function).parameters)

    @wraps(function)
    def search(*args: Arguments.args, **kwargs: Arguments.kwargs) -> BestSubsets:
        result = function(*args, **kwargs)
        typed = dict(zip(positions, args, strict=False)) | kwargs
        if not isinstance(typed["x"], str | Formula):
            return result
        own = result.fit.call.shown
        others = {name: value for name, value in typed.items() if not own.get(name) and name != "x"}
        shown = own | record_call("regsubsets", Caller(), typed["x"], **others).shown if others else own
        nodes: list[Node] = [shown["formula" if n == "x" else n] or Constant(None, "NULL") for n in typed]
        names = [name.replace("_", ".") if name in kwargs else None for name in typed]
        return replace(result, call=TypedCall(Apply(Name("regsubsets.formula"), nodes, names)))

    return search


@abbreviable
@_showing_call
def regsubsets(
    x: FormulaLike | MatrixLike,
    data: DataLike | VectorLike | None = None,
    weights: InData | None = None,
    nbest: int = 1,
    nvmax: int | None = DEFAULT_NVMAX,
    force_in: VectorLike | None = None,
    force_out: VectorLike | None = None,
    intercept: bool = True,
    method: str | Sequence[str] = "exhaustive",
    really_big: bool = False,
    nested: bool | None = None,
    *,
    y: VectorLike | None = None,
    subset: InData | None = None,
    na_action: NaAction | None = None,
) -> BestSubsets:
    """leaps' `regsubsets`: the `nbest` best models of each size up to `nvmax`, by residual sum of squares.

    Give a formula and `data`, or a matrix and a response: `regsubsets(x, y)`. Each column of a factor
    competes alone. `force_in` and `force_out` take names, positions from 1 or a mask. `method` is
    "exhaustive", "backward", "forward" or "seqrep". Pass the result to `summary`, `coef`, `vcov` or
    `predict`, or use its `refit`.

    >>> from rstep import *
    >>> best = regsubsets("log(Y) ~ .", data=dataset("surgical"))
    >>> coef(best, "bic").round(3).to_dict()
    {'(Intercept)': 3.853, 'X1': 0.073, 'X2': 0.014, 'X3': 0.015, 'X8': 0.353}
    """
    method = choose("method", method, METHODS)
    nbest = whole_number("nbest", nbest, 1, MAX_NBEST)
    options = {"weights": weights, "subset": subset, "na_action": na_action}
    if isinstance(x, str | Formula):
        if y is not None:
            raise ArgumentError("y goes with a matrix x; a formula names its own response")
        fit = _formula_fit(x, data, flag("intercept", intercept), options)
        labels = None
    elif (data is None) == (y is None):
        raise ArgumentError("regsubsets takes a formula and data, or a matrix x and a response y")
    else:
        fit, labels = matrix_fit(x, data if y is None else y, flag("intercept", intercept), options)
    names = labels or fit.design.names[fit.terms.intercept :]
    if method == "exhaustive" and not really_big and (len(names) > BIG_COLUMNS or nbest > BIG_NBEST):
        raise ArgumentError(
            f"an exhaustive search of over {BIG_COLUMNS} columns, or with nbest over {BIG_NBEST}, can be slow; "
            'pass really_big=True, or use method="forward"'
        )
    always = _mask("force_in", force_in, names)
    never = _mask("force_out", force_out, names)
    if (both := always & never).any():
        raise ArgumentError(f"{names[both.argmax()]} is in both force_in and force_out")
    limit = len(names) if nvmax is None or nvmax == np.inf else whole_number("nvmax", nvmax, 1)
    if (always | never).all():
        raise ModelError("there are no variables to choose from")
    if limit <= always.sum():
        raise ArgumentError(
            f"nvmax counts the {always.sum()} forced variables, so it must be larger than that"
        )
    settings = Settings(
        always=np.concatenate([np.ones(int(fit.terms.intercept), bool), always]),
        never=np.concatenate([np.zeros(int(fit.terms.intercept), bool), never]),
        most=limit - int(always.sum()),
        nbest=nbest,
        method=method,
        nested=nbest == 1 if nested is None else flag("nested", nested),
        tolerance=fit.tolerance,
    )
    result = search_fit(fit, labels, settings)
    if nvmax == DEFAULT_NVMAX:
        _warn_if_still_falling(result)
    return result


def refuse_constant_response(fit: LinearFit) -> None:
    """Every sum of squares would be rounding noise, and so would the ranking of the models."""
    frame = fit.frame
    values = frame.target if frame.weights is None else frame.target[frame.weights > 0]
    low = values.min()
    high = values.max()
    if high - low <= 4 * np.finfo(float).eps * abs(high) and (fit.terms.intercept or not high):
        name = f"{frame.terms.response}{'' if frame.offset is None else ' less the offset'}"
        raise DataError(f"the response {name} is constant, so there is nothing to explain")


def search_fit(fit: LinearFit, labels: tuple[str, ...] | None, settings: Settings) -> BestSubsets:
    """`labels` names the columns of a matrix; a formula's have their own names."""
    refuse_constant_response(fit)
    refuse_extremes(fit.design, fit.triangle)
    found = best_columns(fit.triangle, settings)
    if not len(found.rss):
        raise ModelError(NOTHING_TO_CHOOSE)
    result = BestSubsets(fit, labels, settings, found.members, found.rss)
    warn_of_zero_weights(fit)
    warn_of_lost_rows(fit.frame)
    if fit.rank < fit.design.width and fit.rank < result.capacity:
        aliased = result.names[int(np.isnan(fit.estimates).argmax())]
        warn(
            f"{fit.design.width - fit.rank} linear dependencies found, the first at {aliased}. Only models of "
            "independent columns compete. R would count the dependent ones in Cp, and its coef may give other "
            "variables than it selected"
        )
    return result


def _formula_fit(
    formula: FormulaLike, data: DataLike | None, intercept: bool, options: dict[str, Any]
) -> LinearFit:
    fit = lm(formula, data, **options)
    if fit.terms.offsets:
        warn("the offset is taken from the response; R would ignore it")
    if not fit.terms.intercept and fit.design.width:
        warn(f"the formula has no intercept, so no model has one; R would lose {fit.design.names[0]} instead")
    if intercept or not fit.terms.intercept:
        return fit
    # As in leaps, factors keep the contrasts that they have beside an intercept.
    terms = replace(fit.terms, intercept=False).simplified()
    design = Design(fit.frame.with_terms(terms), fit.design.blocks[1:])
    return LinearFit.from_triangle(fit.call, design, fit.triangle[:, 1:])


def matrix_fit(x: Any, y: Any, intercept: bool, options: dict[str, Any]) -> tuple[LinearFit, tuple[str, ...]]:
    """The fit on all columns, and their names."""
    x = pd.DataFrame(x) if isinstance(x, dict | pd.Series) else owned(x)
    if not isinstance(x, pd.DataFrame | np.ndarray | list | tuple):
        raise ArgumentError(f"x is a formula in quotes, a matrix or a data frame, not a {type(x).__name__}")
    if isinstance(x, pd.DataFrame):
        for name, column in x.items():
            try:
                numbers(from_python(column))
            except NotNumbers as error:
                raise DataError(f"{error.about(str(name), x.index)}. A formula can code factors") from None
    count = np.shape(x)[1] if np.ndim(x) > 1 else 1
    if not count:
        raise ModelError("there are no variables to choose from")
    if isinstance(x, pd.DataFrame) and not isinstance(x.columns, pd.RangeIndex):
        if not x.columns.is_unique:
            raise DataError(f"x has two columns named {x.columns[x.columns.duplicated()][0]}")
        labels = tuple(map(str, x.columns))
    else:
        labels = tuple(string.ascii_lowercase[:count] if count <= 26 else map(str, range(1, count + 1)))
    return lm("y ~ x" if intercept else "y ~ x - 1", {"x": x, "y": y}, **options), labels


def _mask(argument: str, chosen: VectorLike | None, names: tuple[str, ...]) -> np.ndarray:
    mask = np.zeros(len(names), dtype=bool)
    items = [] if chosen is None else np.array(in_order_of(names, chosen), dtype=object, ndmin=1).tolist()
    if items and all(isinstance(item, bool | np.bool_) for item in items):
        if len(items) != len(names):
            raise ArgumentError(f"as a mask, {argument} needs {len(names)} values, not {len(items)}")
        return np.array(items)
    plain = {name.strip("`"): j for j, name in enumerate(names)} if items else {}
    for item in items:
        if not isinstance(item, str):
            mask[whole_number(f"a position in {argument}", item, 1, len(names)) - 1] = True
        elif item.strip("`") in plain:
            mask[plain[item.strip("`")]] = True
        else:
            raise ArgumentError(
                f"{argument} names {item!r}, not a column of the design.{did_you_mean(item, names)}"
            )
    return mask


def _warn_if_still_falling(result: BestSubsets) -> None:
    largest = int(result.sizes[-1])
    if largest < DEFAULT_NVMAX or largest >= min(
        result.largest_size, np.sum(~result.settings.never) - result.intercept
    ):
        return
    report = SubsetsSummary(result, result.firsts[-2:])
    falling = [name for name in ("Cp", "BIC") if (np.diff(report.values[name.lower()]) < 0).any()]
    if falling:
        warn(
            f"{' and '.join(falling)} {'are' if falling[1:] else 'is'} still falling at nvmax={largest}, so a "
            "larger model may be better; nvmax=None searches every size"
        )
