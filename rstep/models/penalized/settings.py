"""The arguments of `glmnet`, checked and turned into a penalty."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rstep.arguments import choose, flag, number, probability, whole_number
from rstep.errors import ArgumentError, did_you_mean
from rstep.formula.design import Design
from rstep.models.call import Call
from rstep.models.families import FAMILIES as KNOWN_FAMILIES
from rstep.models.families import Family
from rstep.models.ridge import grid_of
from rstep.numerics.penalized.elastic_net import Penalty
from rstep.numerics.penalized.losses import LOSSES

FAMILIES = ("gaussian", "binomial", "poisson")
MAX_STEPS = 10_000
CONTROLS = ("thresh", "maxit", "dfmax", "pmax")
# A step takes a few iterations; one that takes this many will not converge.
MOST_ITERATIONS = 500


def family_of(call: Call) -> Family:
    given = call.get("family", "gaussian")
    if not isinstance(given, Family):
        return KNOWN_FAMILIES[choose("family", given, FAMILIES)]
    if given.distribution not in LOSSES or given.is_quasi or given.link != given.distribution.canonical_link:
        raise ArgumentError(f"glmnet() fits the families {', '.join(FAMILIES)}, each with its usual link")
    return given


def control_of(call: Call) -> dict[str, Any]:
    """The settings that the call gives alone or in `control`."""
    control = call.get("control") or {}
    if not isinstance(control, Mapping) or not control.keys() <= set(CONTROLS):
        raise ArgumentError(f'control takes {", ".join(CONTROLS)}, as in control={{"dfmax": 5}}')
    return {**control, **call.given(CONTROLS)}


def is_on(call: Call, argument: str) -> bool:
    """A switch that is on unless given."""
    return flag(argument, call.get(argument, True))


def _columns_named(argument: str, name: str, design: Design) -> Sequence[int]:
    """The places among the predictors of a column, or of a term's columns."""
    start = int(design.has_intercept)
    if name in design.names[start:]:
        return [design.names.index(name) - start]
    terms = design.term_columns()
    if name not in terms:
        hint = did_you_mean(name, [*design.names, *terms])
        raise ArgumentError(f"{argument} names {name!r}, which is no column or term of the model.{hint}")
    return [column - start for column in terms[name]]


def _for_columns(call: Call, argument: str, default: float, design: Design) -> np.ndarray:
    """One number, one for each column, or some by name."""
    given = call.get(argument, default)
    values = np.full(design.width - design.has_intercept, default)
    is_named = isinstance(given, pd.Series) and pd.api.types.is_string_dtype(given.index)
    if is_named and len(given) == len(values) and set(given.index) != set(design.names[-len(values) :]):
        is_named = False
    try:
        if is_named or isinstance(given, Mapping):
            for name, value in given.items():
                values[_columns_named(argument, name, design)] = value
        else:
            values[:] = given
    except ArgumentError:
        raise
    except (TypeError, ValueError):
        raise ArgumentError(
            f"{argument} takes a number for each of the {len(values):,} columns, or a dict by name"
        ) from None
    if np.isnan(values).any():
        raise ArgumentError(f"{argument} has a missing value")
    return values


def _excluded(call: Call, design: Design) -> np.ndarray:
    mask = np.zeros(design.width - design.has_intercept, dtype=bool)
    for each in np.array(call.get("exclude", []), dtype=object, ndmin=1).tolist():
        if isinstance(each, str):
            mask[_columns_named("exclude", each, design)] = True
        elif isinstance(each, bool) or callable(each):
            raise ArgumentError("exclude takes the names of columns, or their numbers from 1")
        else:
            mask[whole_number("exclude", each, 1, len(mask)) - 1] = True
    return mask


def penalty_of(call: Call, design: Design) -> Penalty:
    factors = _for_columns(call, "penalty_factor", 1.0, design)
    low = _for_columns(call, "lower_limits", -np.inf, design)
    high = _for_columns(call, "upper_limits", np.inf, design)
    if low.max() > 0 or high.min() < 0:
        raise ArgumentError("lower_limits cannot be above 0, nor upper_limits below 0")
    if factors.min() < 0 or not factors.any():
        raise ArgumentError("penalty_factor cannot be negative, and some column must be penalized")
    excluded = _excluded(call, design) | np.isinf(factors)
    factors[excluded] = 1
    lambdas = None if call.get("lambda_") is None else np.sort(grid_of(call.get("lambda_")))[::-1].copy()
    if lambdas is not None and (lambdas[-1] < 0 or len(lambdas) > MAX_STEPS):
        raise ArgumentError(f"lambda_ takes at most {MAX_STEPS:,} numbers, none of them negative")
    control = control_of(call)
    # Every fit converges further than a threshold could ask.
    number("thresh", control.get("thresh", 0), 0)
    ratio = call.get("lambda_min_ratio")
    return Penalty(
        alpha=number("alpha", call.get("alpha", 1), 0, 1),
        lambdas=lambdas,
        count=whole_number("nlambda", call.get("nlambda", 100), 1, MAX_STEPS),
        least_ratio=None if ratio is None else probability("lambda_min_ratio", ratio),
        factors=factors / factors.mean(),
        low=np.where(excluded, 0.0, low),
        high=np.where(excluded, 0.0, high),
        ends_early=bool(low.all() and high.all()),
        standardize=is_on(call, "standardize"),
        intercept=design.has_intercept and is_on(call, "intercept"),
        most_iterations=min(MOST_ITERATIONS, whole_number("maxit", control.get("maxit", MOST_ITERATIONS), 1)),
    )
