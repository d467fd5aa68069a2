"""The same jobs in statsmodels and, if it is installed, in hea: python benchmarks/python_peers.py"""

import importlib.util

from harness import ar_design, show_time, time_python
from tabulate import tabulate

SETUP = """
d = d.assign(hit=(d["y"] > 0) * 1.0); right = " + ".join(d.columns[:-2]); f, g = "y ~ " + right, "hit ~ " + right
"""
PEERS = {
    "rstep": "fit = lm(f, d)",
    "statsmodels": "import statsmodels.api as sm, statsmodels.formula.api as smf; fit = smf.ols(f, d).fit()",
    "hea": "import hea, hea.R, hea.models, hea.family, polars; d = polars.from_pandas(d); fit = hea.models.lm(f, d)",
}
JOBS = {
    "lm and printed summary": (
        "print(summary(lm(f, d)))",
        "print(smf.ols(f, d).fit().summary())",
        "print(hea.models.lm(f, d).summary())",
    ),
    "glm and printed summary": (
        "print(summary(glm(g, binomial, d)))",
        "print(smf.glm(g, d, family=sm.families.Binomial()).fit().summary())",
        "print(hea.models.glm(g, d, family=hea.family.Binomial()).summary())",
    ),
    "anova": ("print(anova(fit))", "print(sm.stats.anova_lm(fit))", "print(hea.R.anova(fit))"),
    "prediction intervals": (
        'predict(fit, d, interval="prediction")',
        "fit.get_prediction(d).summary_frame()",
        'fit.predict(d, interval="prediction")',
    ),
    "Cook's distances": (
        "cooks_distance(fit)",
        "fit.get_influence().cooks_distance",
        "hea.R.cooks_distance(fit)",
    ),
    "drop1": ("print(drop1(fit))", None, "print(hea.R.drop1(fit))"),
    "step": ("step(fit, trace=0)", None, "hea.R.step(fit, trace=0)"),
}

if __name__ == "__main__":
    rows = []
    for size in [(100, 5), (20_000, 15)]:
        data = ar_design(*size, seed=3)
        for job, codes in JOBS.items():
            times = [
                show_time(time_python(code, data, SETUP + setup))
                if code and importlib.util.find_spec(peer)
                else ""
                for (peer, setup), code in zip(PEERS.items(), codes, strict=True)
            ]
            rows.append([job, f"{size[0]:,} × {size[1]}", *times])
    print(tabulate(rows, ["job", "rows × predictors", *PEERS], "github", disable_numparse=True))
