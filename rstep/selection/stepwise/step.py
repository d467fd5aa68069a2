"""step and stepAIC: R's arguments, turned into a search."""

from collections.abc import Sequence
from typing import Any

from rstep.arguments import abbreviable, choose, number, warn_unused, whole_number
from rstep.base.types import DataLike
from rstep.errors import ArgumentError, warn
from rstep.formula.folds import Folds
from rstep.models.accessors import require
from rstep.models.call import check_own_data
from rstep.models.fit import Fit
from rstep.models.linear import LikelihoodFit, LinearFit
from rstep.numerics.blas_threads import one_blas_thread
from rstep.selection.departures import KNOWN_SCALE, warn_of_zero_weights
from rstep.selection.losses import Cost
from rstep.selection.scope import Bounds, named_bounds, refuse_narrower, refuse_strangers
from rstep.selection.stepwise.result import Route, Stepwise
from rstep.selection.stepwise.rules import make_rule, read_settings
from rstep.selection.stepwise.search import Keep, Search, Trace
from rstep.selection.stepwise.single_term import criterion_name, mass_headers

DIRECTIONS = ("both", "backward", "forward")


def _is_direction(value: object) -> bool:
    words = value if isinstance(value, list | tuple) else [value]
    return bool(words) and all(
        isinstance(w, str) and w and any(d.startswith(w) for d in DIRECTIONS) for w in words
    )


def _first_search(fit: LikelihoodFit, route: Route) -> Search:
    lower, upper = route.limits(fit)
    refuse_strangers(fit, lower.terms if lower else (), "the lower scope")
    if upper is not None:
        refuse_narrower(fit, upper)
    search = route.search(fit, fit.frame, lower, upper)
    if route.direction == "forward" and len(search.scope.terms) == len(fit.terms.terms):
        warn('there is nothing to add, so the model is unchanged; pass the candidates, as in scope="~ a + b"')
    return search


@one_blas_thread
def _step(
    function: str,
    object: Fit,
    scope: Bounds | None,
    direction: Any,
    trace: float,
    keep: Keep | None,
    steps: int,
    test: str | None,
    data: DataLike | None,
    **given: Any,
) -> LikelihoodFit:
    """`given` holds the criterion and its own arguments."""
    fit = require(function, object, LikelihoodFit)
    if _is_direction(scope):
        if direction is not None or (given["scale"] is not None and given["k"] is not None):
            raise ArgumentError(
                f"in the short form {function}(fit, direction, k), give each of them only once"
            )
        direction = scope
        scope = None
        if given["scale"] is not None:
            given["k"] = given.pop("scale")
    if keep is not None and not callable(keep):
        raise ArgumentError(
            "keep is a function of a fit and its AIC; to hold terms, use scope={'lower': ...}"
        )
    check_own_data(fit.frame.source, data)
    if direction is None:
        direction = "backward" if scope is None else "both"
    way = choose("direction", direction, DIRECTIONS)
    route = Route(named_bounds(scope), way, whole_number("steps", steps), as_mass=function == "stepAIC")
    search = _first_search(fit, route)
    settings = read_settings(search.scope.frame, **given)
    search.check_start(settings)
    rule = make_rule(settings, fit, search.scorer, search.columns)
    if isinstance(fit, LinearFit):
        if fit.is_perfect:
            warn("the fit is essentially perfect, so selection would compare rounding noise")
        warn_of_zero_weights(fit)

    test = choose("test", test or rule.test or "none", search.scorer.tests)
    if not trace and test not in ("none", rule.test):
        warn_unused("with trace=0, since it only adds to the printed tables and does not select", test=test)
    header = criterion_name(fit, settings.scale) if rule.criterion.name == "AIC" else rule.criterion.name
    printer = Trace(test, settings.scale, header, mass_headers(fit) if route.as_mass else {})
    path = search.run(rule, route.steps, header, printer if number("trace", trace, 0) else None, keep)
    if header == "AIC" and settings.scale not in (0, fit.dispersion) and len(path.steps) > 1:
        warn(KNOWN_SCALE)
    for message in search.departures.values():
        warn(message)
    return Stepwise(fit, search.scope.frame, route, settings, path, search.current_fit()).model


@abbreviable
def step(
    object: Fit,
    scope: Bounds | None = None,
    scale: float | None = None,
    direction: str | Sequence[str] | None = None,
    trace: float = 1,
    keep: Keep | None = None,
    steps: int = 1000,
    k: float | None = None,
    *,
    test: str | None = None,
    data: DataLike | None = None,
    criterion: str = "AIC",
    enter: float | None = None,
    remove: float | None = None,
    K: int | None = None,
    folds: Folds | None = None,
    seed: int | None = None,
    cost: Cost | None = None,
) -> LikelihoodFit:
    """R's `step`: stepwise selection by AIC (k=2, the default), or by BIC with k=log(n).

    `scope` is the largest model, as a formula or a fit, or {"lower": ..., "upper": ...}. The direction is
    "both" with a scope and "backward" without. `step(fit, "both", 2)` is short for direction and k.
    `criterion` may also be "BIC", "AICc", "Cp", "adjR2", "PRESS", "CV" (with `K`, `folds`, `seed`, `cost`),
    "QAIC" or "QAICc" for overdispersed counts, or the tests "F" and "LRT" (with the levels `enter`, 0.05, and
    `remove`, 0.10). The result's `.anova` holds the path, and `cv` and `stability` redo its `.selection`.

    >>> from rstep import *
    >>> formula(step(lm("log(Y) ~ .", dataset("surgical")), trace=0))
    log(Y) ~ X1 + X2 + X3 + X5 + X6 + X8
    """
    return _step("step", **locals())


@abbreviable
def stepAIC(
    object: Fit,
    scope: Bounds | None = None,
    scale: float | None = None,
    direction: str | Sequence[str] | None = None,
    trace: float = 1,
    keep: Keep | None = None,
    steps: int = 1000,
    use_start: bool = False,
    k: float | None = None,
    *,
    test: str | None = None,
    data: DataLike | None = None,
) -> LikelihoodFit:
    """MASS's `stepAIC`: `step`, with MASS's column names and printed path.

    Candidates of a glm always start from the current fit, which is what `use_start` asks for.

    >>> from rstep import *
    >>> stepAIC(lm("stack.loss ~ .", dataset("stackloss")), trace=0).anova["Step"].tolist()
    ['', '- Acid.Conc.']
    """
    return _step("stepAIC", object, scope, direction, trace, keep, steps, test, data, k=k, scale=scale)
