"""R's generic functions. Each kind of result registers its own method where it is defined."""

import functools
from collections.abc import Callable
from typing import Any, NoReturn

from rstep.arguments import with_full_names
from rstep.errors import ArgumentError, ModelError

TAKE_SEVERAL = ("anova", "AIC", "BIC")


def generic(default: Callable[..., Any]) -> Any:
    """`functools.singledispatch`, with R's matching of argument names. `.register` adds a method."""
    methods = functools.singledispatch(default)
    title, first = f"{default.__name__}()", default.__code__.co_varnames[0]

    def call(*args: Any, **named: Any) -> Any:
        if not args:
            if first not in named:
                raise ArgumentError(f"{title} needs its first argument, {first}")
            args = (named.pop(first),)
        method = methods.dispatch(type(args[0]))
        return method(*args, **with_full_names(title, method, named))

    vars(call).update(register=methods.register, dispatch=methods.dispatch)
    return functools.update_wrapper(call, default)


def refuse(function: str, thing: Any) -> NoReturn:
    """Say that `function` has no meaning for `thing`, naming both."""
    kind = getattr(type(thing), "description", f"an object of type {type(thing).__name__}")
    hint = f"; for several models write {function}(*models)" * (
        function in TAKE_SEVERAL and isinstance(thing, list)
    )
    raise ModelError(f"{function}() does not apply to {kind}{hint}")


@generic
def summary(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `summary`: the report on a fit, a subset search, a data frame or a vector.

    >>> from rstep import *
    >>> round(summary(lm("dist ~ speed", dataset("cars"))).r_squared, 4)
    0.6511
    """
    refuse("summary", object)


@generic
def coef(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `coef`: the coefficients of a fit (NaN where aliased), or the table of a summary.

    >>> from rstep import *
    >>> coef(lm("dist ~ speed", dataset("cars"))).round(3).to_dict()
    {'(Intercept)': -17.579, 'speed': 3.932}
    """
    refuse("coef", object)


@generic
def vcov(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `vcov`: the covariance matrix of the coefficients.

    >>> from rstep import *
    >>> print(vcov(lm("dist ~ speed", dataset("cars"))).loc["speed", "speed"].round(4))
    0.1727
    """
    refuse("vcov", object)


@generic
def confint(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `confint(object, parm, level=0.95)`: t intervals for `lm`, profile likelihood for `glm`.

    >>> from rstep import *
    >>> confint(lm("dist ~ speed", dataset("cars")), "speed").round(2)
           2.5 %  97.5 %
    speed    3.1    4.77
    """
    refuse("confint", object)


@generic
def predict(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `predict(object, newdata, se_fit=, interval=, level=, type=)`.

    >>> from rstep import *
    >>> predict(lm("dist ~ speed", dataset("cars")), {"speed": [21]}, interval="prediction").round(1)
        fit   lwr   upr
    0  65.0  33.4  96.6
    """
    refuse("predict", object)


@generic
def residuals(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `residuals(object, type=)`, also called `resid`.

    >>> from rstep import *
    >>> print(resid(lm("dist ~ speed", dataset("cars"))).iloc[0].round(3))
    3.849
    """
    refuse("residuals", object)


@generic
def fitted(object: Any) -> Any:
    """R's `fitted`: the fitted values, on the scale of the response.

    >>> from rstep import *
    >>> print(fitted(lm("dist ~ speed", dataset("cars"))).iloc[0].round(3))
    -1.849
    """
    refuse("fitted", object)


@generic
def anova(object: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `anova`: the sequential table of one fit, or the comparison of several.

    >>> from rstep import *
    >>> anova(lm("dist ~ speed", dataset("cars")))["Df"].tolist()
    [1.0, 48.0]
    """
    refuse("anova", object)


@generic
def plot(x: Any, *args: Any, **kwargs: Any) -> Any:
    """R's `plot`: draws a formula, two vectors, a fit's diagnostics or a search, and returns the axes.

    >>> from rstep import *
    >>> plot("dist ~ speed", data=dataset("cars")).get_xlabel()
    'speed'
    """
    refuse("plot", x)


resid = residuals
coefficients = coef
fitted_values = fitted
