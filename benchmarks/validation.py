"""Selections that are redone many times, beside loops in R.

python benchmarks/validation.py [words that pick cases]
"""

from harness import Case, ar_design, compare

LOOP = "for (b in 1:{B}) {{ s <- d[sample(nrow(d), replace = TRUE), ]; {body} }}"
FOLDS = """fold <- sample(rep(1:10, length.out = nrow(d)))
for (k in 1:10) { s <- d[fold != k, ]; predict(step(lm(y ~ ., s), trace = 0), d[fold == k, ]) }"""
STEP = 'chosen = step(lm("y ~ .", d), trace=0)'

data = ar_design(250, 13)
binary = data.assign(y=(data["y"] > 0).astype(float))
CASES = [
    Case(
        "stability of step, B = 1,000",
        data,
        "stability(chosen, B=1000, seed=1)",
        LOOP.format(B=1000, body="coef(step(lm(y ~ ., s), trace = 0))"),
        STEP,
    ),
    Case(
        "stability of a logistic step, B = 100",
        binary,
        "stability(chosen, B=100, seed=1)",
        LOOP.format(B=100, body="coef(step(glm(y ~ ., binomial, s), trace = 0))"),
        'chosen = step(glm("y ~ .", binomial, d), trace=0)',
    ),
    Case(
        "stability of regsubsets, B = 200",
        data,
        "stability(chosen, B=200, seed=1)",
        LOOP.format(B=200, body="r <- regsubsets(y ~ ., s, nvmax = 13); coef(r, which.min(summary(r)$bic))"),
        'chosen = regsubsets("y ~ .", d, nvmax=13)',
        r_package="leaps",
    ),
    Case("cv of step, 10 folds", data, "cv(chosen, seed=1)", FOLDS, STEP),
    Case(
        "cv of a logistic fit, 5 folds",
        binary,
        "cv(fit, K=5)",
        "cv.glm(d, fit, K = 5)",
        'fit = glm("y ~ .", binomial, d)',
        "fit <- glm(y ~ ., binomial, d)",
        "boot",
    ),
    Case(
        "press",
        ar_design(200_000, 13),
        "press(fit)",
        'sum(rstandard(fit, type = "predictive")^2)',
        'fit = lm("y ~ .", d)',
        "fit <- lm(y ~ ., d)",
    ),
    Case(
        "model average of 1,024 models",
        ar_design(250, 10),
        'coef(model_avg(all_subsets("y ~ .", d)))',
        "coef(model.avg(suppressMessages(dredge(lm(y ~ ., d, na.action = na.fail)))))",
        r_package="MuMIn",
    ),
    Case(
        "boot_ci of a mean, R = 2,000",
        ar_design(200, 1),
        'boot_ci(boot(y, lambda x, i: x[i - 1].mean(), R=2000), type="bca")',
        'boot.ci(boot(d$y, function(x, i) mean(x[i]), R = 2000), type = "bca")',
        'y = d["y"].to_numpy()',
        r_package="boot",
    ),
]

if __name__ == "__main__":
    compare(CASES)
