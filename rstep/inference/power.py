"""The power of the t test, and the sample size that a power needs."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rstep.arguments import abbreviable, choose, number
from rstep.base.distributions.classical import pt, qt
from rstep.base.types import VectorLike
from rstep.display.numbers import format_numbers
from rstep.errors import ArgumentError, quietly
from rstep.inference.htest import sample_of
from rstep.models.components import Components

TITLES = {"two.sample": "Two-sample", "one.sample": "One-sample", "paired": "Paired"}
NOTES = {
    "two.sample": "n is number in *each* group",
    "paired": "n is number of *pairs*, sd is std.dev. of *differences* within pairs",
}
RANGES = {"n": (1.2, 1e15), "delta": (1e-100, 1e100), "sd": (1e-100, 1e100), "sig_level": (1e-30, 1 - 1e-10)}
# Beyond this noncentrality the power is 1 at any level, and SciPy's series is slow.
LARGEST_SHIFT = 1e4


@dataclass(frozen=True, repr=False)
class Power(Components):
    n: float | np.ndarray
    delta: float | np.ndarray
    sd: float | np.ndarray
    sig_level: float | np.ndarray
    power: float | np.ndarray
    alternative: str
    note: str | None
    method: str

    description = "a power calculation"
    components = ("n", "delta", "sd", "sig_level", "power", "alternative", "note", "method")
    r_class = ("power.htest",)

    def __repr__(self) -> str:
        shown = {
            name.replace("_", "."): ", ".join(format_numbers(np.ravel(getattr(self, name)).tolist()))
            for name in self.components[:5]
        }
        lines = [f"{name:>15} = {text}" for name, text in (shown | {"alternative": self.alternative}).items()]
        note = [f"NOTE: {self.note}", ""] if self.note else []
        return "\n".join(["", f"     {self.method} ", "", *lines, "", *note])


@abbreviable
def power_t_test(
    n: VectorLike | None = None,
    delta: VectorLike | None = None,
    sd: VectorLike | None = 1,
    sig_level: VectorLike | None = 0.05,
    power: float | None = None,
    type: str = "two.sample",
    alternative: str = "two.sided",
    strict: bool = False,
) -> Power:
    """R's `power.t.test`: finds whichever of `n`, `delta`, `sd`, `sig_level` and `power` is None.

    With `strict`, a rejection in the wrong direction counts too. To find the power, the others may be vectors.

    >>> from rstep import *
    >>> round(power_t_test(delta=1, power=0.9).n, 2)
    22.02
    """
    from scipy.optimize import brentq

    kind = choose("type", type, list(TITLES))
    side = choose("alternative", alternative, ["two.sided", "one.sided"])
    given = {"n": n, "delta": delta, "sd": sd, "sig_level": sig_level, "power": power}
    unknown = [name for name, value in given.items() if value is None]
    if len(unknown) != 1:
        raise ArgumentError("exactly one of n, delta, sd, sig_level and power must be None")
    ranges = RANGES | {"delta": (-math.inf, math.inf), "power": (0, 1)}
    values: dict[str, Any] = {}
    for name, value in given.items():
        if power is None and np.asarray(value).ndim:
            values[name] = np.array([number(name, each, *ranges[name]) for each in sample_of(name, value)])
        elif value is not None:
            values[name] = number(name, value, *ranges[name])
    if side == "two.sided" and delta is not None:
        values["delta"] = abs(values["delta"])
    groups = 2 if kind == "two.sample" else 1

    def chance(n: float, delta: float, sd: float, sig_level: float) -> float:
        df = groups * (n - 1)
        limit = qt(sig_level / (2 if side == "two.sided" else 1), df, lower_tail=False)
        shift = float(np.clip(math.sqrt(n / groups) * delta / sd, -LARGEST_SHIFT, LARGEST_SHIFT))
        shifts = [shift, -shift] if strict and side == "two.sided" else [shift]
        # SciPy gives NaN for some tails that are far below rounding error.
        with quietly():
            return float(np.nansum(pt(limit, df, shifts, lower_tail=False)))

    (wanted,) = unknown
    if wanted == "power":
        values["power"] = np.vectorize(chance, otypes=[float])(**values)[()]
    else:
        others = {name: value for name, value in values.items() if name != "power"}
        try:
            root = brentq(
                lambda x: chance(**others, **{wanted: math.exp(x)}) - values["power"], *np.log(RANGES[wanted])
            )
        except ValueError:
            raise ArgumentError(f"no value of {wanted} gives a power of {power}") from None
        values[wanted] = math.exp(root)
    return Power(
        **values, alternative=side, note=NOTES.get(kind), method=f"{TITLES[kind]} t test power calculation"
    )
