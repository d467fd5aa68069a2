"""Results whose parts are read as after R's `$`."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rstep.display.report import Report
from rstep.errors import did_you_mean

# Names that are functions in R, though other libraries make them methods.
FUNCTIONS = (
    *("summary", "predict", "plot", "confint", "vcov", "anova", "update", "formula", "tidy", "glance"),
    *("augment", "sigma", "AIC", "BIC", "logLik", "step", "hatvalues", "rstudent", "rstandard", "simulate"),
)
# The attributes of statsmodels and scikit-learn, and what gives the same here.
OTHER_HABITS = {
    "params": "coef(fit)",
    "coef_": "coef(fit)",
    "intercept_": 'coef(fit)["(Intercept)"]',
    "bse": 'coef(summary(fit))["Std. Error"]',
    "tvalues": "coef(summary(fit)), whose third column has them",
    "pvalues": "coef(summary(fit)), whose last column has them",
    "pvalue": ".p_value of a test",
    "rsquared": "summary(fit).r_squared",
    "r_squared": "summary(fit).r_squared",
    "score": "summary(fit).r_squared, or cv(fit)",
    "rsquared_adj": "summary(fit).adj_r_squared",
    "adj_r_squared": "summary(fit).adj_r_squared",
    "fvalue": "summary(fit).fstatistic",
    "f_pvalue": 'glance(fit)["p.value"]',
    "aic": "AIC(fit)",
    "bic": "BIC(fit)",
    "llf": "logLik(fit)",
    "ssr": "deviance(fit)",
    "ess": "anova(fit)",
    "mse_resid": "sigma(fit) ** 2",
    "scale": "summary(fit).dispersion",
    "df_model": "summary(fit).df",
    "fittedvalues": "fitted(fit)",
    "resid_pearson": 'resid(fit, type="pearson")',
    "resid_deviance": 'resid(fit, type="deviance")',
    "resid_response": 'resid(fit, type="response")',
    "conf_int": "confint(fit)",
    "cov_params": "vcov(fit)",
    "summary2": "summary(fit)",
    "get_prediction": 'predict(fit, newdata, interval="prediction")',
    "predict_proba": 'predict(fit, newdata, type="response")',
    "get_influence": "influence_measures(fit)",
    "outlier_test": "outlierTest(fit)",
    "get_robustcov_results": "coeftest(fit, vcov=vcovHC)",
    "f_test": 'linearHypothesis(fit, "x = 0")',
    "t_test": 'linearHypothesis(fit, "x = 0")',
    "wald_test": 'linearHypothesis(fit, "x = 0")',
    "compare_f_test": "anova(smaller, fit)",
    "compare_lr_test": 'anova(smaller, fit, test="Chisq")',
}


class Components(Report):
    """`components` are R's, in R's order. Any unambiguous start names one: `fit.coef`, `summary(fit).r_sq`.

    The `favoured` ones may be shortened even if others start alike.
    `internals` are the attributes that a class adds for rstep's own use, which tab completion leaves out.
    """

    description: ClassVar[str] = "this result"
    components: ClassVar[tuple[str, ...]] = ()
    favoured: ClassVar[tuple[str, ...]] = ()
    internals: ClassVar[tuple[str, ...]] = ("description", "components", "favoured", "internals", "r_class")

    def __dir__(self) -> list[str]:
        hidden = {name for kind in type(self).__mro__ for name in vars(kind).get("internals", ())}
        return [name for name in super().__dir__() if name not in hidden and not name.startswith("_")]

    def __getattr__(self, name: str) -> Any:
        for offered in (self.components, self.favoured):
            matches = [each for each in offered if each.startswith(name)]
            if len(matches) == 1 and matches != [name]:
                return getattr(self, matches[0])
        if name.startswith("_"):
            raise AttributeError(name)
        raise AttributeError(_Absence(self, name))


@dataclass(frozen=True, repr=False)
class _Absence:
    """A message that is written only when it is read, since `hasattr` would wait for the search for a hint."""

    result: Components
    name: str

    def __str__(self) -> str:
        if self.name in FUNCTIONS:
            hint = f" As in R, write {self.name}(fit)."
        elif self.name in OTHER_HABITS:
            hint = f" Use {OTHER_HABITS[self.name]}."
        else:
            hint = did_you_mean(self.name, dir(self.result))
        return f"{self.result.description} has no component {self.name!r}.{hint}"

    def __repr__(self) -> str:
        return repr(str(self))
