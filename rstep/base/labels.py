"""The names of coefficients, columns and levels, as pandas' labels."""

from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

MOST_KEPT_NAMES = 200


def as_labels(names: Sequence[str]) -> pd.Index:
    """pandas takes longer to make these than a small fit does, so they are kept like a parsed formula."""
    return _kept(tuple(names)).view() if len(names) <= MOST_KEPT_NAMES else pd.Index(list(names))


@lru_cache(maxsize=128)
def _kept(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(list(names))
