"""What dropping or adding columns does to a regression, for all candidates at once, from its triangle."""

from collections.abc import Sequence

import numpy as np

from rstep.numerics.least_squares import Solution, column_norms, eliminate, invert

Groups = Sequence[Sequence[int]]


class Neighbourhood:
    """The regression of a triangle's last column on its `columns`, with the `offered` ones rotated along.

    `floors` holds, for every column of the triangle, the length under which it counts as aliased.
    """

    def __init__(
        self, triangle: np.ndarray, floors: np.ndarray, columns: Sequence[int], offered: Groups
    ) -> None:
        self.triangle, self.floors, self.columns = triangle, floors, columns
        self.offered = offered
        self.order = np.array([*columns, *(column for group in offered for column in group), -1])
        self.solution = Solution(*eliminate(triangle[:, self.order], floors[self.order[: len(columns)]]))
        self.rank, self.rss = self.solution.rank, self.solution.rss

    def drops(self, groups: Groups) -> tuple[np.ndarray, np.ndarray]:
        """For each group of the model's columns, the rank lost and the rise in the RSS without it."""
        lost, rise = np.array([len(group) for group in groups], dtype=np.intp), np.zeros(len(groups))
        if not groups:
            return lost, rise
        kept = self.solution.kept
        # Row j of the inverse is the direction that only column j supplies.
        inverse = invert(self.solution.upper)
        place = np.full(len(self.floors), -1)
        place[self.order[kept]] = np.arange(self.rank)
        effects = self.solution.effects
        if self.rank < len(self.columns):
            for i, group in enumerate(groups):
                directions = self._lost_directions(inverse, place, group)
                lost[i], rise[i] = directions.shape[1], np.sum((effects @ directions) ** 2)
            return lost, rise
        single = (inverse @ effects) ** 2 / np.einsum("ij,ij->i", inverse, inverse)
        if self.rank:
            rise = single[place[[group[0] if len(group) else 0 for group in groups]]]
        for i in np.flatnonzero(lost != 1).tolist():
            rise[i] = np.sum((effects @ _orthonormal(inverse[place[list(groups[i])]].T)) ** 2)
        return lost, rise

    def _lost_directions(self, inverse: np.ndarray, place: np.ndarray, group: Sequence[int]) -> np.ndarray:
        """rank × lost, orthonormal: what the group alone supplies, once aliased columns have stepped in."""
        own = place[list(group)]
        directions = _orthonormal(inverse[own[own >= 0]].T)
        spare = [j for j, column in enumerate(self.columns) if place[column] < 0 and column not in group]
        regained = directions.T @ self.solution.rotated[: self.rank, spare]
        entering, rotated = eliminate(
            np.asfortranarray(np.hstack([regained, directions.T])), self.floors[self.order[spare]]
        )
        return rotated[len(entering) :, len(spare) :].T

    def adds(self) -> tuple[np.ndarray, np.ndarray]:
        """For each offered group, the rank gained and the RSS with it."""
        groups, start = self.offered, len(self.columns)
        rest = self.solution.rotated[self.rank :, start:]
        others, residual = rest[:, :-1], rest[:, -1:]
        floors = self.floors[self.order[start:-1]]
        sizes = np.array([len(group) for group in groups], dtype=np.intp)
        firsts = np.cumsum(sizes) - sizes
        gained, rss = np.zeros(len(groups), dtype=np.intp), np.full(len(groups), self.rss)
        single = np.flatnonzero(sizes == 1)
        candidates = others[:, firsts[single]]
        lengths = column_norms(candidates)
        enters = lengths > floors[firsts[single]]
        candidates /= np.where(enters, lengths, np.inf)
        # The new residual is formed, not the gain subtracted: that would cancel when the fit is close.
        candidates *= residual.T @ candidates
        candidates -= residual
        gained[single], rss[single] = enters, np.einsum("ij,ij->j", candidates, candidates)
        for i in np.flatnonzero(sizes > 1):
            own = range(firsts[i], firsts[i] + sizes[i])
            with_group = Solution(*eliminate(rest[:, [*own, -1]], floors[own]))
            gained[i], rss[i] = with_group.rank, with_group.rss
        return gained, np.where(gained == 0, self.rss, rss)


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    return np.linalg.qr(columns)[0] if columns.size else columns
