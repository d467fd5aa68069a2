"""The way from a formula to a model frame: small fits in a loop, wide frames and long columns."""

import numpy as np
import pandas as pd
from harness import Case, ar_design, compare

small = ar_design(50, 3)
wide = ar_design(100, 5000)
# As pandas reads a CSV file: each column in memory of its own.
unconsolidated = pd.concat([column for _, column in wide.items()], axis=1)
groups = pd.Categorical.from_codes(np.random.default_rng(1).integers(8, size=1_000_000), list("abcdefgh"))
long = ar_design(1_000_000, 3).assign(g=groups)
AS_R_VALUES = "from rstep.r import *\nd = as_data_frame(d)"
AS_TEXT = {"python_setup": "d = d.astype({'g': 'str'})", "r_setup": "d$g <- as.character(d$g)"}


def loop(label: str, data: pd.DataFrame, formula: str, setup: str = "") -> Case:
    python = f'for _ in [0] * 200: coef(lm("{formula}", d))'
    return Case(label, data, python, f"for (i in 1:200) coef(lm({formula}, d))", setup)


def once(label: str, formula: str, **setups: str) -> Case:
    return Case(label, long, f'lm("{formula}", d)', f"lm({formula}, d)", **setups)


compare(
    [
        loop("200 × `coef(lm())`", small, "y ~ x1 + x2 + x3"),
        loop("200 × `coef(lm())`, `rstep.r`", small, "y ~ x1 + x2 + x3", AS_R_VALUES),
        loop("200 × `coef(lm())` with transforms", small, "y ~ log(x1 + 9) + I(x2^2) + poly(x3, 2)"),
        loop("200 × one predictor of a wide frame", wide, "y ~ x1"),
        loop("the same, read from a file", unconsolidated, "y ~ x1"),
        loop("the same, `rstep.r`", wide, "y ~ x1", AS_R_VALUES),
        once("`lm` with a text column", "y ~ x1 + g", **AS_TEXT),
        once("`lm` with `poly` and a comparison", "y ~ poly(x1, 3) + I(g == 'a')", **AS_TEXT),
    ]
)
