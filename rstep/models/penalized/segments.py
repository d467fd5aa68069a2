"""The held-out sets of the pls package's cross-validation."""

import math
from typing import NamedTuple

import numpy as np

from rstep.arguments import choose, whole_number
from rstep.base.random import stream
from rstep.errors import ArgumentError
from rstep.models.call import Call

SEGMENT_ARGUMENTS = ("segments", "segment_type", "length_seg", "seed")


class Segments(NamedTuple):
    """Each set has positions from 0."""

    kind: str
    sets: list[np.ndarray]


def segments_of(call: Call, count: int) -> Segments | None:
    validation = choose("validation", call.get("validation", "none"), ["none", "CV", "LOO"])
    if validation != "CV":
        if needless := list(call.given(SEGMENT_ARGUMENTS)):
            raise ArgumentError(f'{needless[0]} goes with validation="CV"')
        return None if validation == "none" else Segments("leave-one-out", list(np.arange(count)[:, None]))
    given = call.get("segments", min(10, count))
    if not np.isscalar(given):
        sets = [np.array(each, ndmin=1) - 1 for each in (given.values() if hasattr(given, "keys") else given)]
        if len(sets) < 2 or not np.array_equal(np.sort(np.concatenate(sets)), np.arange(count)):
            raise ArgumentError(f"segments is a number, or lists that hold each row from 1 to {count:,} once")
        return Segments("", [each.astype(np.intp) for each in sets])
    if call.get("length_seg") is not None:
        given = math.ceil(count / whole_number("length_seg", call.get("length_seg"), 1, count - 1))
    number = whole_number("segments", given, 2, count)
    kind = choose(
        "segment_type", call.get("segment_type", "random"), ["random", "consecutive", "interleaved"]
    )
    order = stream(call.get("seed")).permutation(count) if kind == "random" else np.arange(count)
    sets = (
        np.array_split(order, number) if kind == "consecutive" else [order[k::number] for k in range(number)]
    )
    return Segments("leave-one-out" if number == count else kind, sets)
