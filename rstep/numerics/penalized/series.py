"""exp and log as plain arithmetic. A loop that calls the C library's cannot run on several rows at once."""

import math

import numpy as np

from rstep.numerics.compiled import kernel

# The first part of log 2 ends in zeros, so that its multiples are exact.
LOG_2_HEAD = math.ldexp(round(math.ldexp(math.log(2), 32)), -32)
LOG_2_TAIL = -4.2009150726810846e-11
# Adding this rounds to a whole number, and leaves it in the lowest bits with the bias of an exponent.
ROUNDER = 1.5 * 2**52 + 1023
EXP_TERMS = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
ATANH_TERMS = tuple(1 / power for power in range(21, 0, -2))


@kernel(fastmath={"contract"}, inline="always")
def exp(x: float) -> float:
    """Right to the last digit or so from -708 to 709. Beyond, it soon gives 0 or infinity."""
    x = -709.0 if x < -709 else 710.0 if x > 710 else x
    rounded = x * (1 / math.log(2)) + ROUNDER
    doublings = rounded - ROUNDER
    rest = x - doublings * LOG_2_HEAD - doublings * LOG_2_TAIL
    total = 0.0
    for place in range(len(EXP_TERMS)):
        total = total * rest + EXP_TERMS[place]
    return total * np.int64(np.float64(rounded).view(np.int64) << 52).view(np.float64)


@kernel(fastmath={"contract"}, inline="always")
def log1p(x: float) -> float:
    """For x from 0 to 1."""
    # Above the root of 2, the series is shorter for half of 1 + x.
    halvings = 1.0 if x > math.sqrt(2) - 1 else 0.0
    ratio = (x - halvings) / (x + 2 + halvings)
    total = 0.0
    for place in range(len(ATANH_TERMS)):
        total = total * (ratio * ratio) + ATANH_TERMS[place]
    return 2 * ratio * total + halvings * math.log(2)
