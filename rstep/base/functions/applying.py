"""Calling a function on each element of a list or vector."""

import collections
import inspect
import itertools
from collections.abc import Callable

import numpy as np

from rstep.arguments import Named
from rstep.base.calling import Builtin, Dots, Function, builtin
from rstep.base.coercion import cells_as
from rstep.base.functions.combining import joined, unlist
from rstep.base.functions.common import data_in, or_empty
from rstep.base.functions.kinds import as_list, mode_of
from rstep.base.operators import ARITHMETIC, COMPARISONS, SPECIAL, binary, repeated, unary
from rstep.base.positions import ALL
from rstep.base.subscripts import element, elements, subscript
from rstep.base.values import (
    RANKS,
    List,
    Value,
    Vector,
    described,
    dim_of,
    dimnames_of,
    integers,
    names_of,
    new_list,
    objects,
    raw_names,
    rebuilt,
    size_of,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError, warn


def _operator(symbol: str) -> Builtin:
    def apply(e1: Value | None, e2: Dots) -> Value:
        data_in(symbol, e2)
        if len(e2) == 1 and symbol != "!":
            return binary(symbol, e1, *e2)
        if not e2 and symbol in ("+", "-", "!"):
            return unary(symbol, e1)
        raise ArgumentError(f"{symbol} is given the wrong number of values")

    return Builtin(symbol, apply)


@builtin("[")
def _subscript(x: Value | None, indices: Dots, drop: bool | None = None) -> Value | None:
    return subscript(x, indices.values or [ALL], drop)


@builtin("[[", "getElement")
def _element(x: Value | None, indices: Dots) -> object:
    return element(x, indices.values or [None])


@builtin("match.fun")
def match_fun(FUN: Function) -> Callable[..., object]:
    return FUN.function


@builtin("do.call")
def do_call(what: Function, args: List) -> object:
    labels = names_of(args)
    return what(
        *Dots(list(elements(args)), [None] * len(args) if labels is None else labels.tolist()).arguments()
    )


@builtin("lapply")
def lapply(X: object, FUN: Function, more: Dots) -> List:
    x = X if isinstance(X, Value) else as_list(X)
    return new_list(FUN.of_each(elements(x), more), names_of(x))


def as_part(result: object) -> Value:
    """A result as cells to join with others. Only a factor keeps its class."""
    if not isinstance(result, Value):
        return new_list([result])
    return (
        result
        if "class" not in result.attrs or "levels" in result.attrs
        else rebuilt(result.cells, result.typeof, {})
    )


def _is_unnamed(result: object) -> bool:
    return isinstance(result, Value) and raw_names(result) is None


def simplified(results: List, to_array: bool = False) -> Value:
    """A vector if every result has one element, a matrix with a column for each if they have one length."""
    sizes = set(map(size_of, results.cells))
    if len(sizes) != 1 or sizes == {0}:
        return results
    first = results.cells[0]
    if sizes == {1}:
        flat = unlist(results, recursive=False)
        if isinstance(flat, Value) and "names" in results.attrs and all(map(_is_unnamed, results.cells)):
            # So that a name that is NA stays one.
            return with_attrs(flat, {"names": results.attrs["names"]})
        return flat if isinstance(flat, Value) else results
    cells = joined(list(map(as_part, results.cells)))
    keeps_shape = to_array and all(dim_of(each) == dim_of(first) is not None for each in results.cells)
    sizes_and_labels = (
        zip(dim_of(first) or (), dimnames_of(first), strict=True)
        if keeps_shape
        else [(len(first), raw_names(first))]
    )
    dim, labels = zip(*sizes_and_labels, (len(results), raw_names(results)), strict=True)
    typeof = "character" if "levels" in cells.attrs else cells.typeof
    array = rebuilt(cells_as(cells, typeof), typeof, {"dim": dim})
    return with_attrs(array, {"dimnames": labels}) if any(each is not None for each in labels) else array


@builtin("simplify2array")
def simplify_to_array(x: List, higher: bool = True) -> Value:
    return simplified(x, higher)


def _finished(results: List, first: object, simplify: bool | str, use_names: bool) -> Value:
    if (
        use_names
        and isinstance(first, Vector)
        and first.typeof == "character"
        and "names" not in results.attrs
    ):
        results = with_attrs(results, {"names": repeated(first.cells, len(results))})
    return simplified(results, simplify == "array") if simplify else results


@builtin("sapply")
def sapply(
    X: object, FUN: Function, more: Dots, simplify: bool | str = True, USE_NAMES: bool = True
) -> Value:
    return _finished(lapply(X, FUN, more), X, simplify, USE_NAMES)


@builtin("vapply")
def vapply(X: object, FUN: Function, FUN_VALUE: Value, more: Dots, USE_NAMES: bool = True) -> Value:
    results = lapply(X, FUN, more)
    wanted = FUN_VALUE.typeof
    for each in results.cells:
        fits = (
            isinstance(each, Value)
            and len(each.cells) == len(FUN_VALUE.cells)
            and RANKS[each.typeof] <= RANKS[wanted]
        )
        if not fits or (wanted in ("character", "list") and each.typeof != wanted):
            raise DataError(
                f"vapply() expects {len(FUN_VALUE)} of mode {mode_of(FUN_VALUE)}, but got {described(each)}"
            )
    parts = [
        rebuilt(each.cells, wanted, {} if len(each) == 1 else {**each.attrs, **FUN_VALUE.attrs})
        for each in results.cells
    ]
    if not parts:
        return rebuilt(FUN_VALUE.cells[:0], wanted, {})
    return _finished(List(objects(parts), "list", results.attrs if USE_NAMES else {}), X, "array", USE_NAMES)


@builtin("mapply")
def mapply(
    FUN: Function,
    given: Dots,
    MoreArgs: List | None = None,
    SIMPLIFY: bool | str = True,
    USE_NAMES: bool = True,
) -> Value:
    columns = [list(elements(as_list(each))) for each in given]
    count = max(map(len, columns)) if columns and all(columns) else 0
    if count and any(count % len(column) for column in columns):
        warn("in mapply(), the longest argument is not a multiple of the others in length")
    fixed = or_empty(MoreArgs)
    extra = Dots(list(elements(fixed)), list(fixed.attrs.get("names", [None] * len(fixed)))).arguments()
    tagged = [
        [Named(name, each) for each in column] if name else column
        for name, column in zip(given.names, columns, strict=True)
    ]
    calls = itertools.islice(zip(*map(itertools.cycle, tagged), strict=False), count)
    first = given.values[0] if count else None
    labels = names_of(first) if USE_NAMES and isinstance(first, Value) else None
    results = new_list(
        [FUN.call(*call, *extra) for call in calls],
        None if labels is None else repeated(labels, count),
    )
    return _finished(results, first, SIMPLIFY, USE_NAMES)


@builtin("Map")
def map_over(f: Function, given: Dots, MoreArgs: List | None = None) -> Value:
    return mapply(f, given, MoreArgs, SIMPLIFY=False)


@builtin("Vectorize")
def vectorize(
    FUN: Function, vectorize_args: Vector | None = None, SIMPLIFY: bool = True
) -> Callable[..., object]:
    def vectorized(*args: object, **named: object) -> object:
        if vectorize_args is None:
            return Builtin.known["mapply"](FUN.function, *args, **named, SIMPLIFY=SIMPLIFY)
        given = inspect.signature(FUN.function).bind(*args, **named).arguments
        varied = [Named(name, given.pop(name.replace(".", "_"))) for name in vectorize_args.cells]
        return Builtin.known["mapply"](FUN.function, *varied, MoreArgs=given, SIMPLIFY=SIMPLIFY)

    return vectorized


ABSENT = new_list([])


@builtin("Reduce")
def reduce(
    f: Function, x: object, init: object = ABSENT, right: bool = False, accumulate: bool = False
) -> object:
    items = list(elements(as_list(x)))[:: -1 if right else 1]
    if init is not ABSENT:
        items.insert(0, init)
    steps = itertools.accumulate(items, (lambda sofar, item: f(item, sofar)) if right else f.call)
    if not accumulate:
        return next(iter(collections.deque(steps, maxlen=1)), None)
    results = new_list(list(steps)[:: -1 if right else 1])
    return simplified(results) if set(map(size_of, results.cells)) == {1} else results


def _passes(f: Function, item: object) -> bool:
    answer = f(item)
    if not isinstance(answer, Vector) or len(answer) > 1:
        raise DataError(f"the function must give TRUE or FALSE, not {described(answer)}")
    return cells_as(answer, "logical").tolist() == [1]


@builtin("Filter")
def filter_by(f: Function, x: Value | None) -> Value | None:
    passed = [_passes(f, each) for each in elements(or_empty(x))]
    return subscript(x, [integers(np.flatnonzero(passed) + 1)])


@builtin("Position")
def position(f: Function, x: Value | None, right: bool = False) -> Vector:
    numbered = list(enumerate(elements(or_empty(x)), 1))[:: -1 if right else 1]
    return integers(next((number for number, each in numbered if _passes(f, each)), np.nan))


@builtin("Find")
def find(f: Function, x: Value | None, right: bool = False) -> object:
    place = position(f, x, right)
    return None if np.isnan(place.cells[0]) else element(x, [place])


@builtin("Negate")
def negate(f: Function) -> Callable[..., object]:
    return lambda *args, **named: unary("!", f(*args, **named))


BUILTINS = [_operator(symbol) for symbol in (*ARITHMETIC, *COMPARISONS, *SPECIAL, "&", "|", "!")]
