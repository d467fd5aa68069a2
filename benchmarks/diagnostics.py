"""Diagnostics, tests and reports beside R, on a fit that already exists, at 100 and 1,000,000 rows.

python benchmarks/diagnostics.py [WORD...]
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from harness import Case, ar_design, compare

SIZES = (100, 1_000_000)
MODEL = "y ~ x1 + x2 + x3 + x4 + x5 + x6 + x7 + g"
SETUP = f'fit = lm("{MODEL}", d); groups = aov("y ~ g", d); e = resid(fit).iloc[:5000]'
R_SETUP = f"fit <- lm({MODEL}, d); groups <- aov(y ~ g, d); e <- head(resid(fit), 5000)"

# The call in rstep, the R package that has it, and the call in R where that is not the same with dots.
CALLS = [
    *[(f"{name}(fit)", None, None) for name in ("hatvalues", "rstandard", "rstudent", "cooks_distance")],
    *[(f"{name}(fit)", None, None) for name in ("dffits", "dfbeta", "dfbetas", "covratio", "lm_influence")],
    ("influence_measures(fit)", None, None),
    ("alias(fit)", None, None),
    ("boxcox(fit, plotit=False)", "MASS", "boxcox(fit, plotit = FALSE)"),
    *[(f"{name}(fit)", "car", None) for name in ("vif", "Anova", "outlierTest", "ncvTest", "hccm")],
    ("Anova(fit, type=3)", "car", None),
    ('linearHypothesis(fit, "x1 = x2")', "car", None),
    ("durbinWatsonTest(fit, reps=20)", "car", None),
    *[(f"{name}(fit)", "lmtest", None) for name in ("bptest", "dwtest", "coeftest")],
    ("vcovHC(fit)", "sandwich", None),
    ("shapiro_test(e)", None, None),
    ('t_test(d["x1"], d["x2"])', None, "t.test(d$x1, d$x2)"),
    ('cor_test(d["x1"], d["x2"])', None, "cor.test(d$x1, d$x2)"),
    (f'repr(summary(aov("{MODEL}", d)))', None, f"print(summary(aov({MODEL}, d)))"),
    ("TukeyHSD(groups)", None, None),
    (f'lm_ridge("{MODEL}", d, lambda_=range(20))', "MASS", f"lm.ridge({MODEL}, d, lambda = 0:19)"),
    *[(f"{name}(fit)", "broom", None) for name in ("tidy", "glance", "augment")],
]


def cases() -> Iterator[Case]:
    for rows in SIZES:
        data = ar_design(rows, 7).assign(g=pd.Categorical.from_codes(np.arange(rows) % 4, list("abcd")))
        data["y"] = np.exp(data["y"] / 10)
        for call, package, r in CALLS:
            label = call.replace(MODEL, "y ~ .")
            yield Case(label, data, call, r or call.replace("_", "."), 1, SETUP, R_SETUP, package)


if __name__ == "__main__":
    compare(cases())
