"""An argument that cannot have an effect is pointed out or refused."""

import numpy as np
import pytest

import rstep
from rstep import r

SETUP = """
d = dataset("mtcars")
fit = lm("mpg ~ wt + hp", d)
counts = glm("carb ~ wt", poisson, d)
robust = rlm("mpg ~ wt", d)
x = d[["wt", "hp"]]
waves = np.sin(np.arange(12))
means = boot(waves, lambda data, i: data[i - 1].mean(), 99, seed=1)
"""

# The call, the idle argument, and the words that the warning needs.
IDLE = [
    ("predict(fit, {})", "scale=2", "without se_fit=True or an interval"),
    ("predict(robust, {})", "scale=2", "without se_fit=True or an interval"),
    ("predict(robust, {})", "df=5", "without se_fit=True or an interval"),
    ("predict(counts, {})", "dispersion=2", "without se_fit=True"),
    ("tidy(fit, {})", "conf_level=0.95", "without conf_int=True"),
    ("tidy(coeftest(fit), {})", "conf_level=0.9", "without conf_int=True"),
    ("augment(counts, newdata=d, {})", "type_residuals='pearson'", "with newdata"),
    ("summary(fit, {})", "symbolic_cor=True", "without correlation=True"),
    ("summary(counts, {})", "symbolic_cor=True", "without correlation=True"),
    ("step(fit, trace=0, {})", "test='F'", "with trace=0"),
    *(
        (name + "(fit, {})", "data=d.head(20)", "beside a fit")
        for name in ("bptest", "dwtest", "bgtest", "gqtest", "resettest")
    ),
    ("durbinWatsonTest(waves, {})", "alternative='positive'", "on residuals"),
    ("durbinWatsonTest(fit, simulate=False, {})", "reps=50", "with simulate=False"),
    ("wilcox_test(waves[1:], {})", "conf_level=0.9", "without conf_int=True"),
    ("fisher_test([[3, 1, 2], [1, 3, 2]], {})", "conf_level=0.9", "without an interval"),
    ("prop_test([30, 50, 70], [99, 99, 99], {})", "conf_level=0.9", "without an interval"),
    ("corHuber(waves, waves**3, standardized=True, {})", "centerFun=np.mean", "with standardized=True"),
    ("corHuber(d.wt, d.hp, 'adjusted', {})", "prob=0.9", 'without type="bivariate"'),
    ("coef(glmnet(x, d.mpg, lambda_=1, {}))", "nlambda=5", "beside lambda_"),
    ("predict(glmnet(x, d.mpg), s=1, type='coefficients', {})", "newx=x", 'with type="coefficients"'),
    ("RMSEP(pcr('mpg ~ wt + hp', data=d), 'train', {})", "newdata=d.head()", 'without estimate="test"'),
    ("fitted(loess('mpg ~ wt', d, {}))", "iterations=9", 'without family="symmetric"'),
    ("smooth_spline(d.wt, d.mpg, all_knots=True, {}).y", "nknots=6", "with all_knots=True"),
    ("smooth_spline(np.arange(12), waves, cv=True, {}).y", "penalty=2", "with cv=True"),
    ("ksmooth(d.wt, d.mpg, x_points=[3], {})", "n_points=9", "beside x_points"),
    ("cov_rob(x, method='classical', {})", "quantile_used=20", 'with method="classical"'),
    ("boot(waves, np.mean, 5, 'parametric', {}).t", "strata=waves > 0", 'with sim="parametric"'),
    ("boot_ci(means, type='perc', {}).table", "L=waves", 'without type="bca"'),
    ("boot_ci(means, type='perc', {}).table", "var_t0=1", 'without type="stud"'),
    ("bs(d.wt, knots=[3], {})", "df=6", "beside knots, which give 4 columns"),
    ("hist(d.wt, breaks=3, plot=False, {}).counts", "nclass=20", "beside breaks"),
    ("hist(d.wt, plot=False, {}).counts", "freq=False", "with plot=False"),
    ("len(termplot(fit, {}))", "col='red'", "without partial_resid=True"),
    ("r.dist(x.head(3), {})", "p=3", 'without method="minkowski"'),
    ("r.approx(d.qsec[:3], waves[:3], {})", "f=0.5", 'without method="constant"'),
    ("r.approx(d.qsec[:3], waves[:3], 17, {})", "n=9", "beside xout"),
    ("r.spline(d.qsec[:3], waves[:3], xout=17, {})", "n=9", "beside xout"),
    ("r.subset(waves, waves > 0, {})", "select=1", "on a vector"),
]


@pytest.fixture(scope="module")
def run():
    variables = {name: getattr(rstep, name) for name in rstep.__all__} | {"np": np, "r": r}
    exec(SETUP, variables)
    return lambda code: eval(code, variables)


@pytest.mark.parametrize(("call", "argument", "why"), IDLE)
def test_an_idle_argument_is_pointed_out_and_changes_nothing(run, call, argument, why):
    with pytest.warns(rstep.RStepWarning, match=f"^{argument.partition('=')[0]} has no effect {why}"):
        result = run(call.format(argument))
    assert repr(result) == repr(run(call.format("")))


@pytest.mark.parametrize(
    "call",
    [
        "predict(fit, scale=2, interval='confidence')",
        "predict(robust, df=5, se_fit=True)",
        "step(fit, trace=0, criterion='F', test='F')",
        "bptest(fit, data=d)",
        "bptest(fit, '~ z', data=dict(z=np.arange(32)))",
        "loess('mpg ~ wt', d, control=loess_control(surface='direct'))",
        "cv(lm('mpg ~ bs(wt, df=5) + ns(hp, df=2, knots=150)', d), K=4, seed=1)",
        "predict(lm('mpg ~ bs(wt, df=5) + ns(hp, df=3, intercept=TRUE) - 1', d), d)",
    ],
)
def test_an_argument_that_is_used_or_agrees_passes_quietly(run, call):
    run(call)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("augment(lqs('mpg ~ wt', d), conf_level=0.9)", "no standard errors or intervals"),
        ("ks_test(waves, 'pnorm', data=d)", "data goes with a formula"),
        ("loess('mpg ~ wt', d, span=2)", "span can be at most 1, not 2"),
        ("loess_smooth(d.wt, d.mpg, span=2)", "span can be at most 1, not 2"),
        ("loess('mpg ~ wt + hp', d, enp_target=5)", "raise enp_target"),
    ],
)
def test_an_argument_that_cannot_be_honoured_is_refused(run, call, message):
    with pytest.raises(rstep.ArgumentError, match=message):
        run(call)
