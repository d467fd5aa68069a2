"""Random tables of counts with given margins, by the method of Patefield (1981), from R's stream."""

import math
from collections.abc import Iterator, Sequence

from rstep.base.random import stream


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _outwards(drawn: int, marked: int, total: int) -> Iterator[tuple[int, float]]:
    """The values of a hypergeometric count with their probabilities: its mean, then one above and below in turn."""
    others = total - marked
    high = low = int(drawn * (marked / total) + 0.5)
    above = below = math.exp(
        _log_choose(marked, high) + _log_choose(others, drawn - high) - _log_choose(total, drawn)
    )
    yield high, above
    while above or below:
        if above := above * (drawn - high) * (marked - high) / ((high + 1) * (others - drawn + high + 1)):
            high += 1
            yield high, above
        if below := below * low * (others - drawn + low) / ((drawn - low + 1) * (marked - low + 1)):
            low -= 1
            yield low, below


def _cell(drawn: int, marked: int, total: int) -> int:
    if not total:
        return 0
    chance = float(stream().uniform(1)[0])
    for count, probability in _outwards(drawn, marked, total):
        chance -= probability
        if chance <= 0:
            return count
    # Rounding left the probabilities short of 1.
    return _cell(drawn, marked, total)


def random_table(row_sums: Sequence[int], column_sums: Sequence[int]) -> list[list[int]]:
    """Each cell is drawn given those before it."""
    left = list(column_sums)
    table = []
    for size in row_sums[:-1]:
        total = sum(left)
        row: list[int] = []
        for marked in left[:-1]:
            row.append(_cell(size, marked, total))
            size -= row[-1]
            total -= marked
        row.append(size)
        table.append(row)
        left = [before - taken for before, taken in zip(left, row, strict=True)]
    return [*table, left]
