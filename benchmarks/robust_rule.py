"""Checks the learning curve's suggested size on simulations, beside short lists of a fixed size.

python benchmarks/robust_rule.py [DATA_SETS]
"""

import sys

import numpy as np
from paper_table import TARGETS, simulate
from tabulate import tabulate

from rstep import learning_curve

DESIGNS = {
    "uncorrelated": {"correlated": False},
    "uncorrelated, 1 outlier": {"correlated": False, "outliers": 1},
    "uncorrelated, 5 outliers": {"correlated": False, "outliers": 5},
    "uncorrelated, 300 rows, R² 0.3": {"correlated": False, "rows": 300, "noise": 1.5},
    "uncorrelated, 300 rows, R² 0.99": {"correlated": False, "rows": 300, "noise": 0.1},
    "correlated": {"correlated": True},
    "correlated, 1 outlier": {"correlated": True, "outliers": 1},
    "correlated, 300 rows": {"correlated": True, "rows": 300},
}


def main(count: int) -> None:
    rng, rows = np.random.default_rng(2), []
    for name, design in DESIGNS.items():
        curves = [learning_curve("y ~ .", simulate(rng, **design)) for _ in range(count)]
        found = [[c.m, *(len(TARGETS & set(c.sequence[:m])) for m in (c.m, 6, 12))] for c in curves]
        rows.append([name, *np.mean(found, axis=0)])
    headers = ["design", "suggested size", "targets in it", "targets in first 6", "targets in first 12"]
    print(tabulate(rows, headers, "github", floatfmt=".1f"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50)
