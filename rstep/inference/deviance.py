"""Analysis of deviance for generalized linear models."""

import math
from typing import Any

import numpy as np

from rstep.arguments import choose, number
from rstep.display.numbers import Cell
from rstep.display.report import AnovaTable
from rstep.errors import warn
from rstep.formula.design import Design
from rstep.generics import anova
from rstep.inference.anova import (
    TESTS,
    check_comparable,
    comparison_tests,
    differences,
    models_heading,
    response_text,
)
from rstep.models.generalized import GeneralizedFit
from rstep.numerics.irls import Iterate, irls, score_statistic
from rstep.progress import progress

TITLE = "Analysis of Deviance Table\n\n"


@anova.register
def _anova(
    object: GeneralizedFit, *others: Any, dispersion: float | None = None, test: Any = None
) -> AnovaTable:
    if others:
        fits = [object, *others]
        check_comparable(fits)
        designs, iterates = [fit.design for fit in fits], [fit.iterate for fit in fits]
        largest = min(fits, key=lambda fit: fit.df_residual)
    else:
        blocks = object.design.blocks
        designs = [
            Design(object.frame, blocks[:stop]) for stop in range(object.terms.intercept, len(blocks) + 1)
        ]
        # A larger model's fit is a valid start for a smaller one only sometimes, so each starts cold, as in R.
        eta = object.iterate.eta if object.call.get("start") is not None else None
        iterates = []
        with progress("anova", len(designs)) as report:
            for design in designs:
                iterates.append(
                    object.iterate if design is designs[-1] else irls(object.problem, design, eta)
                )
                report(len(iterates))
        largest = object
    if not all(iterate.converged for iterate in iterates):
        warn("some of these models did not converge, so their deviances are too large")
    if not others and any(iterate.damped for iterate in iterates[:-1]):
        warn("some smaller models were fitted with shortened steps, because R would overshoot on them")
    df = np.array([object.nobs - iterate.solution.rank for iterate in iterates], dtype=float)
    deviances = np.array([iterate.deviance for iterate in iterates])
    levels: dict[str, list[Cell]] = {"Resid. Df": df.tolist(), "Resid. Dev": deviances.tolist()}
    if not others:
        # A further term cannot lose anything; only an unfinished iteration makes it seem to.
        deviances = np.cumsum([deviances[0], *np.minimum(np.diff(deviances), 0)])
    changes = {"Df": differences(df), "Deviance": differences(deviances)}
    tests = _tests(largest, test, dispersion, df, deviances, designs, iterates)
    if others:
        return AnovaTable(TITLE + models_heading(fits), range(1, len(fits) + 1), levels | changes | tests)
    heading = (
        f"{TITLE}Model: {object.family.family}, link: {object.family.link}\n\nResponse: {response_text(object)}\n\n"
        "Terms added sequentially (first to last)\n\n"
    )
    return AnovaTable(heading, ["NULL", *object.terms.term_labels], changes | levels | tests)


def _tests(
    largest: GeneralizedFit,
    test: Any,
    dispersion: float | None,
    df: np.ndarray,
    deviances: np.ndarray,
    designs: list[Design],
    iterates: list[Iterate],
) -> dict[str, list[Cell]]:
    if test is False:
        return {}
    estimated = dispersion is None and largest.family.has_dispersion
    kind = choose("test", ("F" if estimated else "Chisq") if test is None else test, (*TESTS, "Rao"))
    if kind == "F" and not estimated:
        warn('an F test needs an estimated dispersion; with a fixed one, use test="Chisq"')
    scale = largest.dispersion if dispersion is None else number("dispersion", dispersion, 0)
    scores = {}
    if kind == "Rao":
        gains = [
            score_statistic(largest.problem, iterates[i], designs[i + 1])
            if df[i] >= df[i + 1]
            else -score_statistic(largest.problem, iterates[i + 1], designs[i])
            for i in range(len(df) - 1)
        ]
        scores, deviances = {"Rao": [None, *gains]}, -np.cumsum([0.0, *gains])
    return scores | comparison_tests(
        kind, df, deviances, scale, largest.df_residual if estimated else math.inf, largest.nobs
    )
