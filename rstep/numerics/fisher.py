"""Fisher's exact test of a table of any size, on the network of Mehta and Patel (1983).

A table is a path that takes one column at a time, and a node is what is left of the rows' sums, sorted. A cost is
minus the log of a probability. Paths grow from both ends, and are paired where they meet.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy import special

MOST_STEPS = 5_000_000
MOST_CELLS = 400
MOST_COUNTED = 2**31 - 1
MOST_TABULATED = 100_000
# Tables whose probabilities differ by less than this share are equally likely.
TIE = 1e-7
# Probabilities of a higher cost underflow, however many are added.
HIGHEST_COST = 1000.0

LogFactorial: TypeAlias = Callable[[np.ndarray | int], np.ndarray]


class _TooMany(Exception):
    pass


class _Edges(NamedTuple):
    """The ways to take one column, in the order of the nodes that they start from."""

    starts: np.ndarray
    ends: np.ndarray
    costs: np.ndarray


class _Paths(NamedTuple):
    """Each entry stands for paths of one cost that reach one node, whose probabilities sum to its mass."""

    nodes: np.ndarray
    costs: np.ndarray
    masses: np.ndarray

    def at(self, chosen: np.ndarray) -> "_Paths":
        return _Paths(self.nodes[chosen], self.costs[chosen], self.masses[chosen])


def _ranges(firsts: np.ndarray, lengths: np.ndarray, allowed: float) -> tuple[np.ndarray, np.ndarray]:
    """Ranges of whole numbers, end to end: which range each number is from, and the numbers."""
    ends = lengths.cumsum()
    if ends[-1] > allowed:
        raise _TooMany
    owners = np.arange(len(lengths)).repeat(lengths)
    return owners, np.arange(ends[-1]) + (firsts + lengths - ends)[owners]


def _log_factorials_to(most: int) -> LogFactorial:
    if most > MOST_TABULATED:
        return lambda n: special.gammaln(n + 1.0)
    return special.gammaln(np.arange(1.0, most + 2)).take


def _log_choose(n: np.ndarray | int, k: np.ndarray | int, log_factorial: LogFactorial) -> np.ndarray:
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k)


def _columns(
    rooms: np.ndarray, total: int, log_factorial: LogFactorial, allowed: float
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """Every column of this total that fits a node (a column of `rooms`): that node, its cost, and what it leaves."""
    whole = int(rooms[:, 0].sum())
    starts = np.arange(rooms.shape[1])
    costs = np.full(len(starts), _log_choose(whole, total, log_factorial))
    wanted = np.full(len(starts), total)
    left: list[np.ndarray] = []
    for room, below in zip(rooms[:-1], whole - rooms.cumsum(axis=0), strict=False):
        least = np.maximum(wanted - below[starts], 0)
        owners, cells = _ranges(least, np.minimum(wanted, room[starts]) - least + 1, allowed)
        starts = starts[owners]
        wanted = wanted[owners] - cells
        costs = costs[owners] - _log_choose(room[starts], cells, log_factorial)
        left = [*(each[owners] for each in left), (room[starts] - cells).astype(np.int32)]
    room = rooms[-1, starts]
    return starts, costs - _log_choose(room, wanted, log_factorial), [*left, (room - wanted).astype(np.int32)]


def _network(rows: np.ndarray, totals: np.ndarray, log_factorial: LogFactorial) -> list[_Edges]:
    """The last column takes what is left, so the edges of the one before end at a single node."""
    rooms = rows[:, None]
    stages: list[_Edges] = []
    for total in totals[:-1].tolist():
        allowed = min(MOST_STEPS - sum(len(each.costs) for each in stages), 4 * MOST_STEPS / len(rows))
        starts, costs, left = _columns(rooms, total, log_factorial, allowed)
        ends = np.zeros(len(starts), dtype=np.int64)
        if len(stages) < len(totals) - 2:
            ordered = np.sort(np.column_stack(left), axis=1).T
            for room in ordered[:-1]:
                ends = pd.factorize(ends * (rows[-1] + 1) + room)[0]
            rooms = np.empty((len(rows), ends.max() + 1), dtype=np.int64)
            rooms[:, ends] = ordered
        stages.append(_Edges(starts, ends, costs))
    return stages


def _keys(nodes: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """Whole numbers in the order of the nodes, and within each of the costs, to eight decimals."""
    return (nodes << 39) + (np.minimum(np.maximum(costs, 0), HIGHEST_COST) * 2.0**29 + 0.5).astype(np.int64)


def _merged(paths: _Paths) -> _Paths:
    """Sorted by their keys, with one entry for each."""
    keys = _keys(paths.nodes, paths.costs)
    order = keys.argsort()
    firsts = np.diff(keys[order], prepend=-1).nonzero()[0]
    kept = order[firsts]
    return _Paths(paths.nodes[kept], paths.costs[kept], np.add.reduceat(paths.masses[order], firsts))


def _joining(paths: _Paths, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the sorted paths to each of these nodes begin, and how many there are."""
    counts = np.bincount(paths.nodes, minlength=nodes.max() + 1)
    return (counts.cumsum() - counts)[nodes], counts[nodes]


def _extended(
    paths: _Paths, joining: tuple[np.ndarray, np.ndarray], to: np.ndarray, costs: np.ndarray
) -> _Paths:
    edges, places = _ranges(*joining, MOST_STEPS)
    return _Paths(to[edges], paths.costs[places] + costs[edges], paths.masses[places] * np.exp(-costs)[edges])


def _paired(pasts: _Paths, futures: _Paths, limit: float) -> float:
    """The chance of the whole paths that cost at least `limit`. The pasts are sorted."""
    # Sums over the rest of each node's pasts. Differences of one running sum would lose the small ones.
    rests = np.append(pasts.masses, 0.0)
    nodes = np.append(pasts.nodes, -1)
    gap = 1
    while (is_same := nodes[:-gap] == nodes[gap:]).any():
        rests[:-gap] += rests[gap:] * is_same
        gap *= 2
    places = _keys(pasts.nodes, pasts.costs).searchsorted(_keys(futures.nodes, limit - futures.costs))
    return float(np.sum(rests[places] * futures.masses, where=nodes[places] == futures.nodes))


def _chance_of_cost(stages: list[_Edges], limit: float) -> float:
    """The probability of the paths that cost at least `limit`."""
    cheapest = [np.zeros(1)]
    dearest = [np.zeros(1)]
    for starts, ends, costs in stages[::-1]:
        firsts = starts.searchsorted(np.arange(starts[-1] + 1))
        cheapest.insert(0, np.minimum.reduceat(costs + cheapest[0][ends], firsts))
        dearest.insert(0, np.maximum.reduceat(costs + dearest[0][ends], firsts))
    pasts = _Paths(np.zeros(1, dtype=np.int64), np.zeros(1), np.ones(1))
    futures = _Paths(stages[-1].starts, stages[-1].costs, np.exp(-stages[-1].costs))
    chance = 0.0
    front = 0
    back = len(stages) - 1
    while front < back:
        ahead = stages[front]
        behind = stages[back - 1]
        onward = _joining(pasts, ahead.starts)
        if _joining(futures, behind.ends)[1].sum() < onward[1].sum():
            futures = _merged(futures)
            futures = _extended(futures, _joining(futures, behind.ends), behind.starts, behind.costs)
            back -= 1
            continue
        pasts = _extended(pasts, onward, ahead.ends, ahead.costs)
        front += 1
        # A path is settled once all its endings lie on one side of the limit.
        is_rare = pasts.costs + cheapest[front][pasts.nodes] >= limit
        chance += pasts.masses[is_rare].sum()
        is_open = ~is_rare & (pasts.costs + dearest[front][pasts.nodes] >= limit)
        if not is_open.any():
            return chance
        pasts = _merged(pasts.at(is_open))
    return chance + _paired(pasts, futures, limit)


def exact_p_value(table: np.ndarray) -> float | None:
    """The chance of the tables with these margins that are no likelier than this; None if there are too many."""
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    table = table if table.shape[0] <= table.shape[1] else table.T
    if len(table) < 2:
        return 1.0
    if table.size > MOST_CELLS or table.sum() > MOST_COUNTED:
        return None
    rows = np.sort(table.sum(axis=1))
    totals = np.sort(table.sum(axis=0))
    logs = _log_factorials_to(rows.sum())
    observed = logs(table).sum() + logs(rows.sum()) - logs(rows).sum() - logs(totals).sum()
    try:
        return min(float(_chance_of_cost(_network(rows, totals, logs), observed - TIE)), 1.0)
    except _TooMany:
        return None
