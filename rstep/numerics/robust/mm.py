"""MM regression (Yohai 1987): an S-estimate for the scale, then an efficient M-estimate from it."""

import math
from dataclasses import dataclass

import numpy as np

from rstep.numerics.blas_threads import one_blas_thread
from rstep.numerics.robust.tuning import (
    CONVERGED,
    DEFAULT_SEED,
    EXACT,
    SEARCH_ROWS,
    UNCONVERGED,
    Tuning,
    damping,
    random_state,
    search_rounds,
)
from rstep.progress import run_threads

# R's test is relative to the coefficients, which a large intercept swamps; the fit must also be this still.
STILL = 1e-4
DEVIANCE_STEPS = 1000


@dataclass(frozen=True)
class Search:
    """How hard to look for the S-estimate. The defaults are robustbase's."""

    starts: int = 500
    first_steps: int = 1
    finalists: int = 2
    last_steps: int = 200
    seed: int = DEFAULT_SEED


@dataclass(frozen=True)
class MMEstimate:
    coefficients: np.ndarray  # (q,); 0 for a column that depends on earlier ones
    residuals: np.ndarray  # (n,)
    scale: float
    s_coefficients: np.ndarray  # (q,)
    s_status: int
    status: int
    iterations: int
    tuning: Tuning
    back: np.ndarray  # (p, q): back @ x is a well-conditioned basis of the columns


def mm_regression(x: np.ndarray, y: np.ndarray, tuning: Tuning, search: Search) -> MMEstimate:
    """The MM-estimate of `y` (n,) on the columns `x` (q, n), where n > q."""
    return run_threads(lambda _, stop: mm_until(stop, x, y, tuning, search), [None], "Robust fit")[0]


def mm_until(stop: np.ndarray, x: np.ndarray, y: np.ndarray, tuning: Tuning, search: Search) -> MMEstimate:
    """`mm_regression` on the calling thread, abandoned when stop[0] turns 1."""
    from rstep.numerics.robust.search_kernels import m_step, s_estimate, workspace

    q, n = x.shape
    order = np.random.default_rng(search.seed).permutation(n) if n > SEARCH_ROWS else np.arange(n)
    rows = x.take(order, axis=1)
    response = y[order]
    tuning = tuning.for_response(y)
    # Middle rounds, which robustbase lacks, cost little and miss the lowest scale less often.
    counts = [max(search.starts // share, search.finalists) for share in (1, 10, 50)]
    steps = (search.first_steps, 3, 8, search.last_steps)
    rounds = search_rounds(n, q, *zip([*counts, search.finalists], steps, strict=True))
    space = workspace(q, n, n, counts[0])
    state = random_state(search.seed)
    everything = np.ones(q, dtype=bool)
    p, scale, s_status = s_estimate(
        rows, response, everything, damping(rows)[None], rounds, tuning, state, space, stop
    )
    back = space.back[:p]
    beta = s_coefficients = space.betas[0, :p] @ back
    status = EXACT if s_status == EXACT else UNCONVERGED
    iterations = 0
    # robustbase's limit counts the start as an iteration.
    while status == UNCONVERGED and iterations + 1 < tuning.m_steps and not stop[0]:
        moved = m_step(response, p, tuning.psi * scale, space)
        previous = beta
        beta = space.betas[0, :p] @ back
        iterations += 1
        close = np.abs(beta - previous).sum() <= tuning.m_tolerance * np.abs(beta).sum()
        if moved <= tuning.floor * 0.1 or (close and moved <= max(STILL, 100 * tuning.m_tolerance) * scale):
            status = CONVERGED
    residuals = y - beta @ x
    if status == EXACT:
        residuals[np.abs(residuals) <= tuning.floor * tuning.chi] = 0
        beta = np.where(np.abs(beta) * np.abs(x).max(axis=1) <= tuning.floor, 0, beta)
    return MMEstimate(beta, residuals, scale, s_coefficients, s_status, status, iterations, tuning, back)


def closeness(residuals: np.ndarray, cutoff: float) -> np.ndarray:
    """t = 1 - (r / cutoff)², and 0 beyond the cutoff. The bisquare's weight is t², its loss 1 - t³."""
    return 1 - np.minimum(np.abs(residuals) / cutoff, 1) ** 2


def robustness_weights(fit: MMEstimate) -> np.ndarray:
    if fit.status == EXACT:
        return (fit.residuals == 0).astype(float)
    return closeness(fit.residuals, fit.tuning.psi * fit.scale) ** 2


def mm_covariance(x: np.ndarray, y: np.ndarray, fit: MMEstimate) -> np.ndarray:
    """The sandwich of Croux, Dhaene and Hoorelbeke (2003), which allows for the estimated scale.

    It is (p, p), for the basis fit.back @ x, and NaN if the rows kept do not determine the fit.
    """
    z = fit.back @ x
    n = len(y)
    near = closeness(fit.residuals, fit.tuning.psi * fit.scale)
    psi = fit.residuals * near**2
    slope = near * (5 * near - 4)
    s_near = closeness(y - fit.s_coefficients @ x, fit.tuning.chi * fit.scale)
    loss = 1 - s_near**3
    loss_slope = 6 * s_near**2 * (1 - s_near)
    curvature = (z * slope) @ z.T
    if np.linalg.cond(curvature) > 1e13:
        return np.full_like(curvature, np.nan)
    bread = np.linalg.inv(curvature)
    scores = z * psi
    through_scale = bread @ (z @ (slope * fit.residuals)) / loss_slope.sum()
    cross = np.outer(through_scale, bread @ (scores @ loss))
    scale_variance = loss @ loss - n * fit.tuning.breakdown**2
    return (
        bread @ (scores @ scores.T) @ bread
        - cross
        - cross.T
        + scale_variance * np.outer(through_scale, through_scale)
    )


def weighted_r_squared(
    y: np.ndarray, residuals: np.ndarray, weights: np.ndarray, psi: float, intercept: bool
) -> float:
    """The robust R² of Renaud and Victoria-Feser (2010), for the bisquare with constant `psi`."""
    # E[u^k; |u| < psi] at the normal, for k = 0, 2, 4.
    edge = 2 * math.exp(-(psi**2) / 2) / math.sqrt(2 * math.pi)
    m0 = math.erf(psi / math.sqrt(2))
    m2 = m0 - psi * edge
    m4 = 3 * m2 - psi**3 * edge
    correction = (m0 - 2 * m2 / psi**2 + m4 / psi**4) / (m0 - 6 * m2 / psi**2 + 5 * m4 / psi**4)
    centre = weights @ y / weights.sum() if intercept else 0
    total = weights @ (y - centre) ** 2
    unexplained = weights @ residuals**2
    return float((total - unexplained) / (total + (correction - 1) * unexplained)) if total else math.nan


@one_blas_thread
def deviance_gain(full: np.ndarray, z: np.ndarray, reduced: np.ndarray, cutoff: float) -> float:
    """Ronchetti's tau-test, scaled to chi-squared, from the residuals of a `full` and a `reduced` fit.

    The reduced model, whose basis is `z` (p, n), is first fitted again at the full model's `cutoff`.
    """
    for _ in range(DEVIANCE_STEPS):
        roots = closeness(reduced, cutoff)
        change = np.linalg.lstsq((z * roots).T, reduced * roots, rcond=None)[0] @ z
        reduced = reduced - change
        if np.abs(change).max() <= 1e-10 * cutoff:
            break
    near = closeness(full, cutoff)
    gain = np.sum(near**3 - closeness(reduced, cutoff) ** 3) / 3
    return max(float(gain * np.mean(near * (5 * near - 4)) / np.mean((full / cutoff * near**2) ** 2)), 0.0)
