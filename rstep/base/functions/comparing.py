"""Whether two values are the same, or nearly so."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from rstep.base.calling import builtin
from rstep.base.coercion import text_cells
from rstep.base.functions.attributes import attr, names
from rstep.base.functions.kinds import classes_of, mode_of
from rstep.base.values import Value, Vector, is_factor, is_labelled, missing_cells, names_of, nan_cells, texts
from rstep.display.numbers import format_number


def _attribute_names(x: Value) -> set[str]:
    return set(x.attrs) - {"printer", "dimnames.names"}


def fingerprint(x: object) -> Hashable:
    """Equal for identical values, and only for them."""
    if not isinstance(x, Value):
        return id(x)
    attributes = frozenset((name, fingerprint(attr(x, name))) for name in _attribute_names(x))
    if x.typeof == "list":
        return tuple(map(fingerprint, x.cells)), attributes
    if x.typeof == "character":
        return x.typeof, tuple(x.cells), attributes
    # Adding 0 makes -0 plain, and every NA gets the same bits.
    cells = x.cells + 0.0
    cells[np.isnan(cells) & ~nan_cells(cells)] = np.nan
    return x.typeof, cells.tobytes(), attributes


@builtin("identical", rows="summary")
def identical(x: object, y: object) -> bool:
    return x is y or fingerprint(x) == fingerprint(y)


def _mismatches(differing: np.ndarray, what: str) -> list[str]:
    count = np.count_nonzero(differing)
    return [f"{count} {what} mismatch{'es' if count > 1 else ''}"] if count else []


@dataclass(frozen=True)
class _Comparison:
    tolerance: float
    scale: float | None
    check_attributes: bool
    check_names: bool

    def differences(self, target: object, current: object) -> list[str]:
        if mode_of(target) != mode_of(current) or is_factor(target) != is_factor(current):
            kinds = (
                "numeric" if classes_of(x) == ("integer",) else classes_of(x)[0] for x in (target, current)
            )
            modes = (
                [f"Modes: {mode_of(target)}, {mode_of(current)}"]
                if mode_of(target) != mode_of(current)
                else []
            )
            return [*modes, "target is {}, current is {}".format(*kinds)]
        if not isinstance(target, Value) or not isinstance(current, Value):
            return [] if target is current else ["target and current are different objects"]
        found = self._of_attributes(target, current) if self.check_attributes else []
        if target.typeof == "list":
            return found + self._of_lists(target, current)
        if len(target) != len(current):
            lengths = f"({len(target)}, {len(current)}) differ"
            return [
                *found,
                f"Numeric: lengths {lengths}" if mode_of(target) == "numeric" else f"Lengths {lengths}",
            ]
        gaps = missing_cells(target)
        if (gaps != missing_cells(current)).any():
            counts = f"{missing_cells(current).sum()} in current {gaps.sum()} in target"
            return [*found, f"'is.NA' value mismatch: {counts}"]
        if is_labelled(target):
            return found + _mismatches(text_cells(target) != text_cells(current), "string")
        uneven = (target.cells != current.cells) & ~gaps
        if target.typeof == "logical":
            return found + _mismatches(uneven, "element")
        return found + self._of_numbers(target.cells[uneven], current.cells[uneven])

    def _of_numbers(self, target: np.ndarray, current: np.ndarray) -> list[str]:
        if not len(target):
            return []
        gap = float(np.abs(target - current).mean())
        size = float(np.abs(target).mean())
        kind = "absolute"
        if self.scale is not None:
            kind = "absolute" if self.scale == 1 else "scaled"
            gap /= self.scale
        elif self.tolerance < size < np.inf:
            kind = "relative"
            gap /= size
        return [] if gap <= self.tolerance else [f"Mean {kind} difference: {format_number(gap)}"]

    def _of_attributes(self, target: Value, current: Value) -> list[str]:
        found = []
        if self.check_names and ("names" in target.attrs) != ("names" in current.attrs):
            has, lacks = ("target", "current") if "names" in target.attrs else ("current", "target")
            found.append(f"names for {has} but not for {lacks}")
        elif self.check_names and "names" in target.attrs:
            found += [f"Names: {text}" for text in self.differences(names(target), names(current))]
        for name in sorted((_attribute_names(target) | _attribute_names(current)) - {"names"}):
            inner = self.differences(attr(target, name, exact=True), attr(current, name, exact=True))
            found += [f"Attributes: < Component “{name}”: {text} >" for text in inner]
        return found

    def _of_lists(self, target: Value, current: Value) -> list[str]:
        shared = min(len(target), len(current))
        found = (
            []
            if len(target) == len(current)
            else [f"Length mismatch: comparison on first {shared} components"]
        )
        labels = names_of(target)
        for place in range(shared):
            label = f"“{labels[place]}”" if labels is not None and labels[place] else place + 1
            found += [
                f"Component {label}: {text}"
                for text in self.differences(target.cells[place], current.cells[place])
            ]
        return found


@builtin("all.equal", rows="summary")
def all_equal(
    target: object,
    current: object,
    tolerance: float = 1.5e-8,
    scale: float | None = None,
    check_attributes: bool = True,
    check_names: bool = True,
) -> Vector | bool:
    found = _Comparison(tolerance, scale, check_attributes, check_names).differences(target, current)
    return texts(found) if found else True
