"""M-estimation by iteratively reweighted least squares, with the scale estimated along the way."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from rstep.numerics.least_squares import solve
from rstep.numerics.robust.location import MAD_TO_SD, median

# psi(u) gives the weights psi(u) / u; psi(u, deriv=1) the derivative.
Psi = Callable[..., np.ndarray]
NORMAL_QUARTILE = 0.6745
# Normal equations up to this condition keep ten digits of a step.
WELL_CONDITIONED = 1e6


@dataclass(frozen=True)
class Iteration:
    psi: Psi
    huber_k: float | None  # the constant of Huber's proposal 2 for the scale; None for the MAD
    fixed_scale: float | None
    steps: int
    tolerance: float
    watched: str  # "resid", "coef" or "w"
    floor: float  # a scale this small is 0


@dataclass(frozen=True)
class MEstimate:
    coefficients: np.ndarray  # (q,)
    residuals: np.ndarray  # (n,)
    weights: np.ndarray  # (n,)
    scale: float
    changes: list[float]
    converged: bool


def _median(values: np.ndarray, counts: np.ndarray | None) -> float:
    if counts is None:
        return float(median(values))
    order = np.argsort(values)
    shares = np.cumsum(counts[order]) / counts.sum()
    return float(values[order[[np.searchsorted(shares, 0.5), np.searchsorted(shares, 0.5, "right")]]].mean())


def m_regression(
    x: np.ndarray,
    y: np.ndarray,
    root: np.ndarray,
    beta: np.ndarray,
    counts: np.ndarray | None,
    how: Iteration,
) -> MEstimate:
    """Iterate from `beta` on the columns `x` (q, n). root' x is orthonormal; row i counts `counts[i]` times."""
    z, times = root.T @ x, 1.0 if counts is None else counts
    df = (len(y) if counts is None else counts.sum()) - len(z)
    kept = root.any(axis=1)
    residuals, weights = y - beta @ x, np.ones(len(y))
    # MASS starts from a MAD whose constant is rounded one way with case weights, another without.
    first_mad = _median(np.abs(residuals), counts) * (MAD_TO_SD if counts is None else 1 / NORMAL_QUARTILE)
    scale = first_mad if how.fixed_scale is None else how.fixed_scale
    changes: list[float] = []
    while len(changes) < how.steps:
        before = {"resid": residuals, "coef": beta, "w": weights}[how.watched]
        if how.fixed_scale is None and how.huber_k is None:
            scale = _median(np.abs(residuals), counts) / NORMAL_QUARTILE
        elif how.fixed_scale is None and (k := how.huber_k):
            inside = 2 * NormalDist().cdf(k) - 1
            expected = inside + k**2 * (1 - inside) - 2 * k * NormalDist().pdf(k)
            scale = math.sqrt(np.sum(times * np.minimum(residuals**2, (k * scale) ** 2)) / (df * expected))
        if scale <= how.floor:
            return MEstimate(beta, residuals, 1.0 * (np.abs(residuals) <= 10 * how.floor), 0.0, changes, True)
        weights = np.asarray(how.psi(residuals / scale), dtype=float)
        roots = np.sqrt(weights * times)
        scaled = z * roots
        products = scaled @ scaled.T
        least, most = np.linalg.eigvalsh(products)[[0, -1]]
        if most < WELL_CONDITIONED * least:
            beta = beta + root @ np.linalg.solve(products, scaled @ (roots * residuals))
        else:
            # The weights reject rows that shaped the basis, so it says little about the others.
            factor = np.linalg.qr((np.vstack([x[kept], residuals]) * roots).T, mode="r")
            beta = beta.copy()
            beta[kept] += np.nan_to_num(solve(np.asarray(factor)).coefficients)
        residuals = y - beta @ x
        change = {"resid": residuals, "coef": beta, "w": weights}[how.watched] - before
        changes.append(math.sqrt(change @ change / (before @ before or 1.0)))
        if changes[-1] <= how.tolerance:
            return MEstimate(beta, residuals, weights, scale, changes, True)
    return MEstimate(beta, residuals, weights, scale, changes, False)


def huber_deviation(fit: MEstimate, psi: Psi, counts: np.ndarray | None, rank: int) -> float:
    """The sd that turns the inverse of X'X into the covariance, with Huber's (1981) small-sample factor."""
    if fit.scale == 0:
        return 0.0
    times = np.ones(len(fit.residuals)) if counts is None else counts
    n, u = times.sum(), fit.residuals / fit.scale
    slopes = np.asarray(psi(u, deriv=1), dtype=float)
    mean = times @ slopes / n
    if mean <= 0:
        return math.nan
    factor = 1 + rank * (times @ (slopes - mean) ** 2) / (n - 1) / (n * mean**2)
    return float(math.sqrt(times @ (fit.residuals * psi(u)) ** 2 / (n - rank)) * factor / mean)
