"""`predict` on R's values: for a basis, whose curves lessons draw, and for new data that is one of R's frames."""

import functools
from collections.abc import Callable
from typing import Any

from rstep.arguments import abbreviable
from rstep.base.convert import as_value
from rstep.base.values import Frame, Value, Vector, Wrapped, doubles, inherits, with_attrs
from rstep.formula.library import HOOKS, OWN
from rstep.formula.source import as_table
from rstep.models.linear import LikelihoodFit


@abbreviable
def predict_basis(object: Value, newdata: object = None, newx: object = None) -> Value:
    """The same columns at other values of the variable."""
    x = newx if newdata is None else newdata
    if x is None:
        return object
    kind = object.attrs["class"][0]
    settings = HOOKS[kind](object, {})
    if kind != "ns":
        settings["degree"] = doubles(object.attrs["degree"].cells.max())
    if kind == "poly":
        return OWN[kind](as_value(x), **settings, raw="coefs" not in settings, simple=True)
    return OWN[kind](as_value(x), **settings, intercept=object.attrs["intercept"])


def reading_frames(predict: Callable[..., Any]) -> Callable[..., Any]:
    """The formula of an `lm` or `glm` fit reads R's columns as they are, so its new data need not become pandas'."""

    def columns(argument: object) -> object:
        return as_table(argument) if isinstance(argument, Frame) else argument

    @functools.wraps(predict)
    def call(*args: object, **named: object) -> Any:
        if not args or not isinstance(args[0], Wrapped) or not isinstance(args[0]._thing, LikelihoodFit):
            return predict(*args, **named)
        result = predict(*map(columns, args), **{name: columns(each) for name, each in named.items()})
        is_empty = type(result) is Vector and not len(result)
        return with_attrs(result, {"names": None}) if is_empty else result

    return call


def predicting(predict: Callable[..., Any]) -> Callable[..., Any]:
    """`predict`, extended to bases."""

    @functools.wraps(predict)
    def call(*args: Any, **named: Any) -> Any:
        is_basis = (
            args
            and isinstance(args[0], Vector)
            and any(inherits(args[0], kind) for kind in ("poly", "basis"))
        )
        return (predict_basis if is_basis else predict)(*args, **named)

    return call
