"""The stopping rules of `step`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rstep.arguments import choose, number, probability
from rstep.errors import ArgumentError, ModelError
from rstep.models.linear import LikelihoodFit, LinearFit
from rstep.selection.lm_scorer import LinearScorer, f_tests
from rstep.selection.prediction_error import fold_errors, press_values
from rstep.selection.scorer import Round, Scorer

CRITERIA = ("AIC", "BIC", "AICc", "Cp", "adjR2", "F", "PRESS", "CV")
SPELLINGS = {name.lower(): name for name in CRITERIA}
# The arguments of `step` that belong to some criteria only.
SETTINGS = {"k": ["AIC"], "scale": ["AIC", "BIC", "Cp"], "enter": ["F"], "remove": ["F"]}
SETTINGS |= {name: ["CV"] for name in ("K", "folds", "seed")}
# Values that agree this closely are tied: only rounding tells them apart.
TIE = 1e-11


@dataclass(frozen=True)
class Criterion:
    """`values` scores a round's models. `merit` turns those into numbers of which the least wins."""

    name: str
    values: Callable[[Round], np.ndarray]
    merit: Callable[[Round, np.ndarray], np.ndarray] = lambda round, values: values
    decimals: int | None = 2
    test: str | None = None


def ranking(merit: np.ndarray, only_first: bool = False) -> list[int]:
    """Positions from best to worst, NaN last. Of tied values the earliest comes first, as in R."""
    order = merit.argsort(kind="stable").tolist()
    values = merit.tolist()
    ranked: list[int] = []
    while len(ranked) < (1 if only_first else len(order)):
        stop = len(ranked) + 1
        least = values[order[stop - 1]]
        while stop < len(order) and values[order[stop]] <= least + TIE * abs(least):
            stop += 1
        ranked += sorted(order[len(ranked) : stop])
    return ranked


def read_criterion(fit: LikelihoodFit, scorer: Scorer, criterion: Any, given: dict[str, Any]) -> Criterion:
    """`given` holds those of SETTINGS that the user passed."""
    name = choose("criterion", SPELLINGS.get(str(criterion).lower(), criterion), CRITERIA)
    for setting in given:
        if name not in SETTINGS[setting]:
            raise ArgumentError(f"{setting}= goes with criterion {SETTINGS[setting][0]!r}, not with {name!r}")
    count, scale = scorer.count, number("scale", given.get("scale", 0), 0)
    if name in ("AIC", "BIC"):
        k = math.log(count) if name == "BIC" else number("k", given.get("k", 2), 0)
        return Criterion(name, lambda round: scorer.aic(round, k, scale))
    if name == "AICc":
        return Criterion(name, lambda round: _corrected(scorer, round, fit.log_likelihood()[1] - fit.rank))
    if not isinstance(fit, LinearFit) or not isinstance(scorer, LinearScorer):
        raise ModelError(f"criterion {name!r} is for lm fits; for {fit.description} use AIC, BIC or AICc")
    if name == "Cp":
        variance = scale or _full_model_variance(scorer)
        return Criterion(name, lambda round: scorer.aic(round, 2, variance))
    if name == "adjR2":
        null = scorer.score([0] * fit.terms.intercept, [], [])
        baseline = null.deviance[0] / (count - null.rank[0])
        return Criterion(
            name, lambda round: 1 - _variances(round, count) / baseline, lambda _, values: 1 - values, None
        )
    if name == "F":
        levels = _test_levels(given.get("enter"), given.get("remove"))
        return Criterion(
            "AIC",
            lambda round: scorer.aic(round, 2, 0),
            lambda round, _: _by_f_tests(round, count, *levels),
            test="F",
        )
    values = press_values(scorer) if name == "PRESS" else fold_errors(scorer, **given)
    return Criterion(name, values, decimals=None)


def _variances(round: Round, count: int) -> np.ndarray:
    return round.deviance / np.where(round.rank < count, count - round.rank, np.nan)


def _corrected(scorer: Scorer, round: Round, dispersions: int) -> np.ndarray:
    """Hurvich and Tsai's small-sample AIC; an estimated dispersion counts as a parameter."""
    parameters = round.rank + dispersions
    spare = scorer.count - parameters - 1
    penalty = np.where(spare > 0, 2 * parameters * (parameters + 1) / np.maximum(spare, 1), np.inf)
    return scorer.aic(round, 2, 0) + penalty


def _full_model_variance(scorer: LinearScorer) -> float:
    (variance,) = _variances(scorer.score(range(scorer.design.width), [], []), scorer.count)
    if not variance > 0:
        raise ModelError("Cp needs the error variance of the largest model, which fits exactly; pass scale=")
    return float(variance)


def _test_levels(enter: Any, remove: Any) -> tuple[float, float]:
    enter = None if enter is None else probability("enter", enter)
    remove = max(0.10, enter or 0) if remove is None else probability("remove", remove)
    enter = min(0.05, remove) if enter is None else enter
    if enter > remove:
        raise ArgumentError(
            f"enter ({enter:g}) must not exceed remove ({remove:g}), or a term could enter and leave forever"
        )
    return enter, remove


def _by_f_tests(round: Round, count: int, enter: float, remove: float) -> np.ndarray:
    """Places from 1: drops that pass, weakest first; adds that pass, strongest first; the model; the rest."""
    ratios, p_values = (np.array(column, dtype=float) for column in f_tests(round, count).values())
    is_add = np.arange(len(p_values)) > len(round.drops)
    group = np.where(is_add, np.where(p_values < enter, 1, 3), np.where(p_values > remove, 0, 4))
    group[0] = 2
    sign = np.where(is_add, 1, -1)
    return 1.0 + np.lexsort((-sign * ratios, sign * p_values, group)).argsort()
