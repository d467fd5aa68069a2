"""Checks of a factor's levels before it enters a model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rstep.base.factors import Factor
from rstep.base.values import Vector
from rstep.errors import DataError, counted, warn
from rstep.formula.values import MAX_LEVELS, NotNumbers, is_spoiled_numbers


def with_used_levels(factor: Factor, label: str) -> Factor:
    """A matrix of contrasts was made for all the levels, so it goes if any level does."""
    used = factor.with_levels(factor.used_levels())
    if used is not factor and isinstance(factor.contrasts, Vector) and "dim" in factor.contrasts.attrs:
        warn(f"the contrasts of {label} are dropped, since some of its levels have no rows")
        return replace(used, contrasts=None)
    return used


def check_factor(factor: Factor, label: str, is_column: bool, row_labels: pd.Index) -> None:
    if is_column and is_spoiled_numbers(factor):
        raise DataError(
            f"{NotNumbers(factor).about(label, row_labels)}. If it is a factor, write factor({label})"
        )
    if len(factor.levels) < 2:
        raise DataError(
            f"{label} has only the level {factor.levels[0]!r} in the rows used; a factor needs two"
        )
    if len(factor.levels) > MAX_LEVELS:
        raise DataError(f"{label} has {len(factor.levels):,} levels; the limit is {MAX_LEVELS:,}")


def warn_of_blanks(factor: Factor, label: str) -> None:
    """A file's empty cell of text is a level, which sorts first and so hides in the intercept."""
    if "" in factor.levels and (count := int((factor.codes == factor.levels.index("")).sum())):
        warn(
            f"{label} is empty text in {counted(count, 'row')}, which counts as a level; "
            'if it means missing, read the file with na_strings=["NA", ""] or replace it by NaN'
        )


def warn_of_lookalikes(factor: Factor, label: str) -> None:
    """Levels that differ only by capitals or spaces. In short codes, such as AA and Aa, capitals carry meaning."""
    seen: dict[str, int] = {}
    for place, level in enumerate(factor.levels[:MAX_LEVELS]):
        plain = " ".join(level.split())
        earlier = seen.setdefault(plain.casefold() if _is_word(plain) else plain, place)
        if earlier != place:
            counts = (np.count_nonzero(factor.codes == each) for each in (earlier, place))
            pairs = zip((factor.levels[earlier], level), counts, strict=True)
            both = " and ".join(f"{name!r:.40} ({count:,})" for name, count in pairs)
            warn(
                f"the levels {both} of {label} differ only by capitals or spaces; if they are one, mend the column"
            )
            return


def _is_word(text: str) -> bool:
    return len(text) > 2 or text.casefold() == "no"
