"""Medians, robust standardization and trimmed means, along the last axis."""

import math
from dataclasses import dataclass

import numpy as np

MAD_TO_SD = 1.4826


def median(values: np.ndarray) -> np.ndarray:
    """np.median, from one partition instead of two; the values hold no NaN."""
    half = values.shape[-1] // 2
    parted = np.partition(values, half, axis=-1)
    upper = parted[..., half]
    return upper if values.shape[-1] % 2 else (parted[..., :half].max(axis=-1) + upper) / 2


def median_deviation(values: np.ndarray) -> float:
    """The MAD of a vector, without the factor MAD_TO_SD."""
    return float(median(np.abs(values - median(values))))


@dataclass(frozen=True)
class Standardized:
    values: np.ndarray  # (q, n); NaN for a constant column
    zero_mad: np.ndarray  # (q,): the column varies, but its MAD is 0


def standardize(columns: np.ndarray) -> Standardized:
    """Each of `columns` (q, n) by its median and MAD, or by its mean and sd where the MAD is 0."""
    values = columns - median(columns)[:, None]
    scale = MAD_TO_SD * median(np.abs(values))
    tied = scale == 0
    if tied.any():
        values[tied] -= values[tied].mean(axis=1, keepdims=True)
        scale[tied] = np.sqrt((values[tied] ** 2).sum(axis=1) / max(columns.shape[1] - 1, 1))
    values /= np.where(scale > 0, scale, np.nan)[:, None]
    return Standardized(values, tied & (scale > 0))


def trimmed_mean(losses: np.ndarray, trim: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean without the largest floor(trim n) losses, and its standard error from the Winsorized sd."""
    n = losses.shape[-1]
    kept = max(n - math.floor(trim * n + 1e-9), 1)
    parted = np.partition(losses, kept - 1, axis=-1)
    mean = parted[..., :kept].mean(axis=-1)
    parted[..., kept:] = parted[..., kept - 1 : kept]
    deviation = parted.std(axis=-1, ddof=1) if n > 1 else np.full_like(mean, np.nan)
    return mean, deviation / ((1 - trim) * math.sqrt(n))
