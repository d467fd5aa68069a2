"""The families of `glm`: a distribution, a link, and the way to read a response."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from rstep.arguments import abbreviable, choose, number
from rstep.base import draws, rejection
from rstep.base.factors import Factor
from rstep.base.random import Stream
from rstep.display.numbers import format_number, number_label
from rstep.display.report import Report
from rstep.errors import ArgumentError, DataError, ModelError, did_you_mean, warn
from rstep.formula.frame import ModelFrame
from rstep.formula.values import Matrix
from rstep.numerics import exponential_families as laws
from rstep.numerics.irls import Problem
from rstep.numerics.links import LINKS, Function

# A link's name, or a function of that name such as `np.log`.
LinkName = str | Callable[..., object]


def link_name(link: LinkName) -> str:
    name = getattr(link, "__name__", link)
    if not isinstance(name, str) or name not in LINKS:
        raise ArgumentError(f"link must be one of {', '.join(map(repr, LINKS))}, not {name!r}")
    return name


@dataclass(frozen=True, repr=False)
class Family(Report):
    """R's family object. Calling one gives the same family with another link: `binomial(link="probit")`.

    >>> from rstep import *
    >>> binomial(link="probit").link
    'probit'
    """

    family: str
    distribution: laws.Distribution
    link: str
    r_spelling: str
    is_quasi: bool = False

    description = "a family"
    components = ("family", "link", "linkfun", "linkinv", "variance", "mu_eta", "dispersion")
    # What fitted means on the edge of the valid ones are called, where the estimates can run off to it.
    at_the_edge: ClassVar[str | None] = None

    def __call__(self, *positional: LinkName, **named: LinkName) -> Self:
        if len(positional) + len(named) > 1 or set(named) - {"link"}:
            raise ArgumentError(f"{self.family}() takes one argument, link")
        (given,) = [*positional, *named.values()] or [self.link]
        link = link_name(given)
        written = f'link = "{link}"' if named else f'"{link}"' if positional else ""
        return replace(self, link=link, r_spelling=f"{self.family}({written})")

    def __setitem__(self, key: object, value: object) -> None:
        raise ArgumentError(
            "the parts of a family cannot be changed; quasi() offers other links and variances"
        )

    @property
    def has_dispersion(self) -> bool:
        """Whether tests estimate the dispersion, rather than take it as 1."""
        return self.is_quasi or self.distribution.has_scale

    @property
    def has_unit_dispersion(self) -> bool:
        """Whether the family itself fixes the dispersion at 1, whatever fit it belongs to."""
        return not self.has_dispersion

    @property
    def extra_parameters(self) -> int:
        """How many parameters the likelihood has beside the coefficients."""
        return int(self.distribution.has_scale)

    @property
    def usual_test(self) -> str | None:
        """The test that `anova` makes unasked."""
        return "F" if self.has_dispersion else "Chisq"

    @property
    def dispersion(self) -> float:
        return math.nan if self.has_dispersion else 1.0

    @property
    def linkfun(self) -> Function:
        return _on_any_numbers(LINKS[self.link].predictor)

    @property
    def linkinv(self) -> Function:
        return _on_any_numbers(LINKS[self.link].mean)

    @property
    def mu_eta(self) -> Function:
        return _on_any_numbers(LINKS[self.link].slope)

    @property
    def variance(self) -> Function:
        return _on_any_numbers(self.distribution.variance)

    def problem(self, frame: ModelFrame, epsilon: float = 1e-8, maxit: int = 25) -> Problem:
        """The frame's response, weights and offset, if this family can take them."""
        offset = np.zeros(len(frame)) if frame.offset is None else frame.offset
        y, weights, trials = self.sample(
            frame, np.ones(len(frame)) if frame.weights is None else frame.weights
        )
        return Problem(self.distribution, LINKS[self.link], y, weights, offset, trials, epsilon, maxit)

    def sample(self, frame: ModelFrame, weights: np.ndarray) -> laws.Sample:
        y = frame.response
        _refuse(frame, y, y <= self.distribution.low, f"a {self.family} response must be positive")
        return laws.Sample(y, weights)

    def warn_of_fractions(self, problem: Problem) -> None:
        """A likelihood of counts needs whole numbers."""

    def drawn(self, source: Stream, means: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        """Random responses with these means and prior weights."""
        raise ModelError(f"simulate() does not draw from the {self.family} family")

    def __repr__(self) -> str:
        return f"\nFamily: {self.family} \nLink function: {self.link} \n"


def _on_any_numbers(function: Function) -> Function:
    """Takes numbers and lists too, and keeps a Series' labels."""

    def apply(values: np.ndarray) -> np.ndarray:
        result = function(np.array(values, dtype=float, ndmin=1)).reshape(np.shape(values))
        return values * 0 + result if hasattr(values, "axes") else result[()]

    return apply


class CountFamily(Family):
    """A family for counts, with the log link unless it is called with another.

    >>> from rstep import *
    >>> poisson(link="sqrt").link
    'sqrt'
    """

    at_the_edge = "rates numerically 0"

    def sample(self, frame: ModelFrame, weights: np.ndarray) -> laws.Sample:
        y = frame.response
        _refuse(frame, y, y < 0, "a count cannot be negative")
        return laws.Sample(y, weights)

    def warn_of_fractions(self, problem: Problem) -> None:
        if not self.is_quasi and np.abs(problem.y - np.round(problem.y)).max() > laws.COUNT_SLACK:
            warn("the counts are not whole numbers, as this family needs; use quasipoisson")

    def drawn(self, source: Stream, means: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        if (weights != 1).any():
            warn("the counts are drawn without regard to the weights")
        return source.variates(rejection.POISSON, len(means), means).astype(np.int64)


class BinomialFamily(Family):
    """A family for successes and failures, with the logit link unless it is called with another.

    >>> from rstep import *
    >>> float(binomial.linkinv(0))
    0.5
    """

    at_the_edge = "probabilities numerically 0 or 1"

    def sample(self, frame: ModelFrame, weights: np.ndarray) -> laws.Sample:
        y, trials = _shares(frame)
        if trials is not None:
            weights = weights * trials
        remedy = "; for counts write cbind(successes, failures) ~ ..."
        _refuse(frame, y, ((y < 0) | (y > 1)) & (weights > 0), "a binomial response lies from 0 to 1", remedy)
        if not weights.any():
            raise DataError("no row has any trials")
        return laws.Sample(y, weights, trials)

    def warn_of_fractions(self, problem: Problem) -> None:
        counts = problem.y * (problem.weights if problem.trials is None else problem.trials)
        if not self.is_quasi and np.abs(counts - np.round(counts)).max() > 1e-3:
            warn(
                "the counts are not whole numbers, as this family needs; "
                "give the numbers of trials as weights, or use quasibinomial"
            )

    def drawn(self, source: Stream, means: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        if (weights % 1).any():
            raise ModelError("the weights are not whole numbers, so they cannot be numbers of trials to draw")
        hits = source.fill(draws.binomial, np.empty(len(means), dtype=np.int64), weights, means)
        return hits / np.where(weights > 0, weights, np.nan)


@dataclass(frozen=True, repr=False)
class NegativeBinomialFamily(CountFamily):
    """With a given theta, R's tests estimate a dispersion too; with an estimated one they do not."""

    theta_is_estimated: bool = False

    @classmethod
    def at(cls, theta: float, link: str, spelling: str = "", theta_is_estimated: bool = False) -> Self:
        name = f"Negative Binomial({format_number(round(theta, 4))})"
        return cls(name, laws.NegativeBinomial(theta), link, spelling, False, theta_is_estimated)

    def __call__(self, *positional: LinkName, **named: LinkName) -> Self:
        raise ArgumentError("give the link to negative_binomial(theta, link)")

    def drawn(self, source: Stream, means: np.ndarray, weights: np.ndarray, dispersion: float) -> np.ndarray:
        assert isinstance(self.distribution, laws.NegativeBinomial)
        theta = self.distribution.theta
        mixed = means * source.variates(rejection.GAMMA, len(means), np.array([theta])) / theta
        return super().drawn(source, mixed, weights, dispersion)

    @property
    def has_dispersion(self) -> bool:
        return not self.theta_is_estimated

    @property
    def has_unit_dispersion(self) -> bool:
        return False

    @property
    def extra_parameters(self) -> int:
        return int(self.theta_is_estimated)

    @property
    def usual_test(self) -> str | None:
        return "Chisq" if self.theta_is_estimated else None


gaussian = Family("gaussian", laws.Gaussian(), "identity", "gaussian")
binomial = BinomialFamily("binomial", laws.Binomial(), "logit", "binomial")
poisson = CountFamily("poisson", laws.Poisson(), "log", "poisson")
Gamma = Family("Gamma", laws.Gamma(), "inverse", "Gamma")
inverse_gaussian = Family("inverse.gaussian", laws.InverseGaussian(), "1/mu^2", "inverse.gaussian")
quasibinomial = replace(binomial, family="quasibinomial", r_spelling="quasibinomial", is_quasi=True)
quasipoisson = replace(poisson, family="quasipoisson", r_spelling="quasipoisson", is_quasi=True)
FAMILIES = {
    each.family: each
    for each in (gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson)
}
BY_VARIANCE = {
    "constant": gaussian,
    "mu(1-mu)": binomial,
    "mu": replace(poisson, distribution=laws.PoissonVariance()),
    "mu^2": Gamma,
    "mu^3": inverse_gaussian,
}


def _written(link: LinkName | None) -> list[str]:
    return [] if link is None else [f'link = "{link_name(link)}"']


@abbreviable
def quasi(link: LinkName | None = None, variance: str | None = None) -> Family:
    """R's `quasi`: a family from a link ("identity") and a variance: "constant", "mu(1-mu)", "mu", "mu^2", "mu^3".

    >>> from rstep import *
    >>> round(glm("dist ~ speed", quasi("log", "mu"), dataset("cars")).dispersion, 3)
    5.536
    """
    like = BY_VARIANCE[choose("variance", variance or "constant", list(BY_VARIANCE))]
    written = _written(link) + ([f'variance = "{variance}"'] if variance else [])
    spelling = f"quasi({', '.join(written)})"
    return replace(
        like, family="quasi", link=link_name(link or "identity"), r_spelling=spelling, is_quasi=True
    )


@abbreviable
def negative_binomial(theta: float, link: LinkName | None = None) -> Family:
    """MASS's `negative.binomial`: counts of variance mu + mu² / `theta`, by default with the log link.

    `glm_nb` estimates theta.

    >>> from rstep import *
    >>> coef(glm("breaks ~ wool", negative_binomial(2), dataset("warpbreaks"))).round(3).to_dict()
    {'(Intercept)': 3.435, 'woolB': -0.206}
    """
    theta = number("theta", theta, 1e-300)
    spelling = f"negative.binomial({', '.join([number_label(theta), *_written(link)])})"
    return NegativeBinomialFamily.at(theta, link_name(link or "log"), spelling)


# A family, its name, or `quasi` uncalled.
FamilyLike = Family | str | Callable[[], Family]


def read_family(family: FamilyLike) -> Family:
    if isinstance(family, Family):
        return family
    if hasattr(family, "columns") or isinstance(family, Mapping):
        raise ArgumentError("glm's second argument is the family, not the data; write data=...")
    name = family if isinstance(family, str) else getattr(family, "__name__", type(family).__name__)
    name = name.replace("_", ".")
    if name == "quasi":
        return quasi()
    if name == "negative.binomial":
        raise ArgumentError("write negative_binomial(theta), or let glm_nb() estimate theta")
    if not isinstance(family, str) or name not in FAMILIES:
        raise ArgumentError(
            f"family must be one of {', '.join(FAMILIES)}, not {name!r}.{did_you_mean(name, FAMILIES)}"
        )
    return FAMILIES[name]


def _shares(frame: ModelFrame) -> tuple[np.ndarray, np.ndarray | None]:
    """A binomial response as shares of successes, with the numbers of trials if it has two columns."""
    value = frame.variables.get(frame.terms.response or "")
    if isinstance(value, Factor) and value.kind != "logical":
        used = value.used_levels()
        if value.kind == "text" and len(used) != 2:
            raise DataError(
                f"a text response needs exactly two values, but {frame.terms.response} has {len(used)}"
            )
        if len(used) > 2:
            warn(
                f"the response has {len(used)} levels: {used[0]!r} counts as failure, and all others as success"
            )
        return (value.codes != value.levels.index(used[0])).astype(float), None
    if not isinstance(value, Matrix) or len(value.names) != 2:
        return frame.response, None
    least = value.values.min(axis=1)
    _refuse(frame, least, least < 0, "counts of successes and failures cannot be negative")
    trials = value.values.sum(axis=1)
    return value.values[:, 0] / np.where(trials > 0, trials, 1), trials


def _refuse(frame: ModelFrame, y: np.ndarray, wrong: np.ndarray, rule: str, remedy: str = "") -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise DataError(
            f"{rule}, but {frame.terms.response} is {y[row]:g} in row {frame.rows.index[row]}{remedy}"
        )
