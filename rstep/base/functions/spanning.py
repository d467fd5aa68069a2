"""Calling a function along the margins of an array, or on every pair or combination."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from scipy import special

from rstep.base.calling import Builtin, Dots, Function, builtin
from rstep.base.coercion import cells_as, without_levels
from rstep.base.functions.applying import as_part, simplified
from rstep.base.functions.combining import joined
from rstep.base.functions.common import NO_DOTS, unframed
from rstep.base.functions.matrices import axes_of
from rstep.base.functions.sequences import seq_len
from rstep.base.operators import binary, repeated
from rstep.base.subscripts import cell_attrs, subscript, take
from rstep.base.values import (
    SHAPE,
    Frame,
    List,
    Value,
    Vector,
    check_size,
    dim_of,
    dimnames_of,
    integers,
    new_array,
    new_list,
    objects,
    raw_names,
    rebuilt,
    shaped,
    size_of,
    with_attrs,
)
from rstep.errors import ArgumentError, DataError, warn

# The functions that do for all rows or columns at once what `apply` would do one by one.
AT_ONCE: dict[tuple[str | None, int], str] = {
    ("sum", 0): "rowSums",
    ("sum", 1): "colSums",
    ("mean", 0): "rowMeans",
    ("mean", 1): "colMeans",
}


def _shape_attrs(
    dim: Sequence[int], labels: Sequence[Any], titles: Sequence[str] | None = None
) -> dict[str, Any]:
    """Those of an array, or the names of a vector if there is one dimension."""
    if len(dim) == 1:
        return {} if labels[0] is None else {"names": labels[0]}
    if all(each is None for each in labels) and not any(titles or ()):
        return {"dim": tuple(dim)}
    return {"dim": tuple(dim), "dimnames": tuple(labels)} | (
        {"dimnames.names": tuple(titles)} if titles else {}
    )


def _same_labels(a: np.ndarray | None, b: np.ndarray | None) -> bool:
    return a is b or (a is not None and b is not None and np.array_equal(a, b))


@builtin("apply")
def apply(X: Value, MARGIN: Vector, FUN: Function, more: Dots, simplify: bool = True) -> Value | None:
    x = unframed(X)
    kept = axes_of(x, MARGIN)
    dim = x.attrs["dim"]
    if (
        simplify
        and len(dim) == 2
        and len(kept) == 1
        and x.typeof == "double"
        and len(x)
        and "class" not in x.attrs
    ):
        whole = AT_ONCE.get((FUN.name, kept[0]))
        if whole and set(more.names) <= {"na.rm", "na_rm"}:
            return cast(Value, Builtin.known[whole](x, *more.arguments()))
    rest = [axis for axis in range(len(dim)) if axis not in kept]
    labels = dimnames_of(x)
    titles = x.attrs.get("dimnames.names")

    def along(axes: list[int]) -> tuple[list[int], list[Any], list[str] | None]:
        return [dim[a] for a in axes], [labels[a] for a in axes], titles and [titles[a] for a in axes]

    sizes, outer_labels, outer_titles = along(kept)
    count = math.prod(sizes)
    slices = shaped(x).transpose(kept[::-1] + rest[::-1]).reshape(count, math.prod(dim[a] for a in rest))
    attrs = _shape_attrs(*along(rest)) if rest else {}
    results = FUN.of_each((rebuilt(cells, x.typeof, attrs) for cells in np.ascontiguousarray(slices)), more)
    lengths = set(map(size_of, results))
    if (
        not simplify
        or len(lengths) > 1
        or not all(each is None or isinstance(each, Vector) for each in results)
    ):
        return List(objects(results), "list", _shape_attrs(sizes, outer_labels, outer_titles))
    if lengths <= {0}:
        return results[0] if results else Vector(np.empty(0), "logical")
    cells = joined(list(map(as_part, results)))
    typeof = "character" if "levels" in cells.attrs else cells.typeof
    if lengths != {1}:
        inner = raw_names(results[0])
        is_shared = all(_same_labels(raw_names(each), inner) for each in results)
        sizes = [*lengths, *sizes]
        outer_labels = [inner if is_shared else None, *outer_labels]
        outer_titles = titles and [
            titles[rest[0]] if len(rest) == 1 and inner is labels[rest[0]] else "",
            *(outer_titles or ()),
        ]
    return rebuilt(cells_as(cells, typeof), typeof, _shape_attrs(sizes, outer_labels, outer_titles))


@builtin("asplit")
def asplit(x: Value, MARGIN: Vector) -> Value | None:
    return apply(x, MARGIN, Function(lambda part: part), NO_DOTS, simplify=False)


@builtin("sweep")
def sweep(
    x: Value,
    MARGIN: Vector,
    STATS: Value,
    FUN: Function | None = None,
    check_margin: bool = True,
    more: Dots = NO_DOTS,
) -> Value:
    axes = axes_of(x, MARGIN)
    dim = dim_of(x) or ()
    count = math.prod(dim[axis] for axis in axes)
    stats = unframed(STATS)
    if not len(stats):
        raise DataError("sweep() is given no STATS")
    if check_margin and count % len(stats):
        warn(f"in sweep(), {len(stats):,} STATS do not fit the margin of {count:,} evenly")
    order = axes + [axis for axis in range(len(dim)) if axis not in axes]
    spread = repeated(stats.cells, math.prod(dim)).reshape([dim[axis] for axis in order], order="F")
    other = new_array(spread.transpose(np.argsort(order)), stats.typeof)
    return binary("-", x, other) if FUN is None else FUN(x, other, *more.arguments())


@builtin("outer", "%o%")
def outer(X: Value, Y: Value, FUN: Function | None = None, more: Dots = NO_DOTS) -> Value:
    sides = [unframed(X), unframed(Y)]
    check_size(len(sides[0]) * len(sides[1]))
    left = rebuilt(np.tile(sides[0].cells, len(sides[1])), sides[0].typeof, cell_attrs(sides[0]))
    right = rebuilt(sides[1].cells.repeat(len(sides[0])), sides[1].typeof, cell_attrs(sides[1]))
    result = Vector(binary("*", left, right).cells) if FUN is None else FUN(left, right, *more.arguments())
    if size_of(result) != len(left):
        raise DataError("the function given to outer() must give a value for each pair; try Vectorize(FUN)")
    dim = [size for side in sides for size in dim_of(side) or (len(side),)]
    labels = [each for side in sides for each in dimnames_of(side) or (raw_names(side),)]
    titles = [
        title
        for side in sides
        for title in side.attrs.get("dimnames.names") or [""] * len(dim_of(side) or [0])
    ]
    return with_attrs(
        result, dict.fromkeys(SHAPE) | _shape_attrs(dim, labels, titles if any(titles) else None)
    )


@builtin("combn")
def combn(
    x: Value, m: int, FUN: Function | None = None, simplify: bool = True, more: Dots = NO_DOTS
) -> Value:
    if (
        isinstance(x, Vector)
        and len(x) == 1
        and x.typeof in ("integer", "double")
        and x.cells[0] % 1 == 0 < x.cells[0]
    ):
        x = seq_len(x.cells[0])
    if not 0 <= m <= len(x):
        raise ArgumentError(f"in combn(), m must be from 0 to {len(x)}, not {m}")
    check_size(special.binom(len(x), m) * m)
    count = math.comb(len(x), m)
    picks = np.fromiter(
        itertools.chain.from_iterable(itertools.combinations(range(len(x)), m)), np.intp, count * m
    )
    if FUN is None and simplify:
        labelled = without_levels(x)
        return rebuilt(labelled.cells[picks], labelled.typeof, {"dim": (m, count)})
    parts = [
        subscript(x, [integers(each + 1)]) if isinstance(x, Frame) else take(x, each)
        for each in picks.reshape(count, m)
    ]
    results = new_list(parts if FUN is None else [FUN(part, *more.arguments()) for part in parts])
    return (
        with_attrs(simplified(results, to_array=True), {"names": None, "dimnames": None})
        if simplify
        else results
    )
