"""The forms of base R's functions that take a formula, such as `aggregate(y ~ g, d, mean)`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from rstep.arguments import Matcher, Named, flattened
from rstep.base import library
from rstep.base.calling import Builtin
from rstep.base.code import Code
from rstep.base.convert import to_python
from rstep.base.functions.tables import cross_tabulated
from rstep.base.results import Result
from rstep.base.values import Frame, Value, new_frame, new_list, texts, with_attrs
from rstep.errors import ArgumentError, warn
from rstep.formula.terms import Formula
from rstep.language.caller import argument_spellings
from rstep.language.deparse import name_text, one_line
from rstep.language.parse import parse
from rstep.language.syntax import Apply, Chain, Constant, Name, is_call, names_in

__all__ = ["aggregate", "unstack", "xtabs"]

FRAME_ARGUMENTS = ("data", "subset", "na_action")
XTABS_ARGUMENTS = ("formula", *FRAME_ARGUMENTS, "drop_unused_levels", "sparse")


def _formula_text(thing: object) -> str | None:
    thing = to_python(thing) if not isinstance(thing, Frame) else None
    return str(thing) if isinstance(thing, Formula) or (isinstance(thing, str) and "~" in thing) else None


def _sides(formula: str, **given: Any) -> tuple[Frame, Frame]:
    """The columns of a formula's left side, which may be none or several, and those of its right side."""
    node = parse(formula)
    model_frame: Any = Builtin.known["model.frame"]
    if not isinstance(node, Chain):
        return new_frame([], []), model_frame(formula, **given)
    response = one_line(node.operands[0])
    if response == "." and isinstance(table := given.get("data"), Frame):
        others = [name_text(name) for name in table.attrs["names"] if name not in set(names_in(node))]
        response = f"cbind({', '.join(others)})" if len(others) > 1 else "".join(others)
        node = parse(f"{response} ~ {one_line(node.operands[1])}")
    frame = model_frame(one_line(node), **given)
    names = list(frame.attrs["names"])
    is_bound = isinstance(node, Chain) and is_call(node.operands[0], "cbind")
    count = sum(name.startswith(response + ".") for name in names) if is_bound else 1
    titles = [name.removeprefix(response + ".") for name in names[:count]]
    titles = [f"V{title}" if is_bound and title.isdigit() else title for title in titles]
    return new_frame(frame.cells[:count], titles), new_frame(frame.cells[count:], names[count:])


def _split(title: str, parameters: list[str], args: Any, named: Any) -> tuple[dict[str, Any], list[object]]:
    """The arguments of these parameters, and the others."""
    values, names = flattened(args, named)
    bound, left = Matcher(title, parameters, open=True).match(names)
    others = [Named(name, values[i]) if (name := names[i]) else values[i] for i in left]
    return {parameter: values[i] for parameter, i in bound.items()}, others


def _for_frame(bound: dict[str, Any]) -> dict[str, Any]:
    return {name: bound.pop(name) for name in FRAME_ARGUMENTS if name in bound}


def aggregate(*args: object, **named: object) -> Value:
    """R's `aggregate`, by a list of groups or by a formula.

    >>> from rstep.r import *
    >>> aggregate("len ~ supp", dataset("ToothGrowth"), mean)
      supp      len
    1   OJ 20.66333
    2   VC 16.96333
    """
    by_groups: Callable[..., Value] = library.BUILTINS["aggregate"]
    values, names = flattened(args, named)
    place = next((i for i, each in enumerate(values[:3]) if _formula_text(each)), None)
    if place is None:
        return by_groups(*args, **named)
    formula = _formula_text(values[place]) or ""
    rest = [Named(name, each) if name else each for name, each in zip(names, values, strict=True)]
    del rest[place]
    bound, others = _split("aggregate()", ["data", "FUN"], rest, {})
    settings = {each.name.replace(".", "_"): each for each in others if type(each) is Named}
    for name in settings.keys() & FRAME_ARGUMENTS:
        bound[name] = settings[name].value
    others = [each for each in others if type(each) is not Named or each.name.replace(".", "_") not in bound]
    responses, groups = _sides(formula, **_for_frame(bound))
    if "FUN" not in bound or not len(responses):
        raise ArgumentError("aggregate() needs a formula with two sides, and a function")
    return by_groups(responses, new_list(groups.cells, groups.attrs["names"]), bound["FUN"], *others)


def _xtabs_call(formula: str) -> Value:
    """The running call as R would have it, which the summary of the table shows."""
    written = replace(argument_spellings("xtabs"), parameters=XTABS_ARGUMENTS).bound
    nodes = {name: each.node for name, each in written.items()} | {"formula": parse(formula)}
    if isinstance(subset := nodes.get("subset"), Constant) and isinstance(subset.value, str):
        nodes["subset"] = parse(subset.value)
    shown = {name.replace("_", "."): node for name in XTABS_ARGUMENTS if (node := nodes.get(name))}
    return Result(Code(Apply(Name("xtabs"), list(shown.values()), list(shown))))


def xtabs(*args: object, **named: object) -> Value:
    """R's `xtabs`: counts, or sums of the formula's left side, for each combination of the right.

    >>> from rstep.r import *
    >>> xtabs("~ cyl", dataset("mtcars"))
    cyl
     4  6  8
    11  7 14
    """
    bound, others = _split("xtabs()", list(XTABS_ARGUMENTS), args, named)
    if others:
        raise ArgumentError("xtabs() takes formula, data, subset, na.action, drop.unused.levels and sparse")
    if bound.get("sparse"):
        warn("xtabs() gives an ordinary table, with the numbers of R's sparse one")
    formula = _formula_text(bound.get("formula", "~."))
    if formula is None:
        raise ArgumentError('xtabs() needs a formula, such as "~ a + b"')
    call = _xtabs_call(formula)
    weights, groups = _sides(formula, **_for_frame(bound))
    factor: Any = Builtin.known["factor" if bound.get("drop_unused_levels") else "as.factor"]
    factors = [*map(factor, groups.cells)]
    titles = [*groups.attrs["names"]]
    if len(weights) < 2:
        return with_attrs(cross_tabulated(factors, titles, next(iter(weights.cells), None)), {"call": call})
    # The columns of cbind() are the levels of one more side, which has no title.
    names = list(weights.attrs["names"])
    column: Any = Builtin.known["gl"](len(names), len(weights.cells[0].cells), labels=texts(names))
    repeated: list[Any] = [Builtin.known["rep"](each, len(names)) for each in factors]
    stacked: Any = Builtin.known["c"](*weights.cells)
    return with_attrs(cross_tabulated([*repeated, column], [*titles, ""], stacked), {"call": call})


def unstack(x: Frame, form: object = None) -> Value:
    """R's `unstack`: with the formula `values ~ groups`, a column for each group."""
    if form is not None:
        match parse(_formula_text(form) or "NULL"):
            case Chain(operands=[Name(name=values), Name(name=groups)]):
                x = x[:, [values, groups]]
            case _:
                raise ArgumentError('unstack() needs a formula of two columns, such as "values ~ groups"')
    return library.BUILTINS["unstack"](x)
