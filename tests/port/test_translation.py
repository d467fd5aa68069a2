"""What the Python looks like, and what happens to R that has no translation."""

import ast

import pytest

from rstep.errors import ArgumentError
from rstep.port import port
from rstep.r import NotPorted


def body(source):
    return port(source).text.partition("import *\n")[2].strip("\n")


@pytest.mark.parametrize(
    ("r", "python"),
    [
        (
            "rs <- summary(fit); rs$which[which.min(rs$bic), ]",
            "rs = summary(fit)\nprint(rs.which[which_min(rs.bic), :])",
        ),
        ("for (i in 1:10) err[i] <- sqrt(i)", "for i in seq(1, 10):\n    err[i] = sqrt(i)"),
        ("alpha <- 0.05; q <- qt(1 - alpha/2, 9)", "alpha = 0.05\nq = qt(1 - alpha / 2, 9)"),
        ("f <- lm(y~x, subset = -1, d)", 'f = lm("y ~ x", d, subset="-1")'),
        ("df <- 1; lambda <- 2; a.b <- 3", "df_ = 1\nlambda_ = 2\na_b = 3"),
        ("d %>% head(2) %>% nrow", "print(nrow(head(d, 2)))"),
        ("d %>% lm(y ~ ., data = .) -> f", 'f = lm("y ~ .", data=d)'),
        (
            "library(faraway)\nm <- lm(a ~ b, gala)",
            '# library(faraway)\ngala = dataset("gala", package=["faraway"])\nm = lm("a ~ b", gala)',
        ),
        ("# top\n\nx <- 1 # one\n# end", "# top\n\nx = 1  # one\n# end"),
        ("if (a) x <- 1 else if (b) x <- 2", "if a:\n    x = 1\nelif b:\n    x = 2"),
    ],
)
def test_the_python_reads_like_the_r(r, python):
    assert body(r) == python


def test_a_data_set_is_loaded_where_it_is_first_needed(run_r):
    assert run_r("nobs(lm(stack.loss ~ stack.x))") == "[1] 21\n"
    assert run_r("library(faraway)\nunused <- function() nrow(gala)\n1") == "[1] 1\n"
    assert "dataset" not in port("library(car)\nd <- list()\nwith(d, cor(a, m[, 1]))").text
    assert run_r("attach(data.frame(precip = 1))\nprecip") == "[1] 1\n"


def test_a_vector_of_data_fills_its_lines():
    assert body(f"x <- c({', '.join(map(str, range(100, 200)))})").count("\n") < 10


def test_labels_keep_their_mathematics(run_r):
    import matplotlib.pyplot as plt

    run_r("k <- 3; plot(1, xlab = expression(x^{-1}), main = bquote(beta[{.(k)}]), ylab = quote(a))")
    assert "^{" in plt.gca().get_xlabel()
    assert "3" in plt.gca().get_title()
    plt.gcf().canvas.draw()


def test_only_a_script_that_draws_keeps_plots():
    assert "keep_plots()" in port("plot(1:3)").text
    assert "keep_plots()" not in port("sum(1:3)").text


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("ggplot(d, aes(x, y)) +\n  geom_point()", "ggplot2"),
        ("d %>% mutate(z = x)", "dplyr"),
        ("library(dplyr); select(d, x)", "dplyr::select"),
        ("setClass('A')", "S4"),
        ("x@slot", "S4"),
        ("unheard.of(1)", "no function unheard.of"),
        ("stability.glm(fit)", "no function stability.glm"),
        ("t_test(d, y ~ g)", "no function t_test"),
        ("psych::sd(1)", "psych::sd"),
        ("system('ls')", "shell"),
        ("eval(parse(text = 'x'))", "computing on the language"),
        ("break", "outside a loop"),
    ],
)
def test_what_has_no_translation_is_listed_and_stops(statement, reason, run_r, capsys):
    source = f"print(1)\n{statement}\nprint(2)"
    ported = port(source)
    (problem,) = ported.problems
    assert problem.line == 2
    assert reason in problem.reason
    assert "# " + statement.split("\n")[-1].split("; ")[-1] in ported.text
    with pytest.raises(NotPorted, match="line 2"):
        run_r(source)
    assert capsys.readouterr().out == "[1] 1\n"


def test_it_stops_only_if_it_is_reached(run_r):
    assert run_r("f <- function(draw) {\n if (draw) qplot(1)\n 2\n}\nf(FALSE)") == "[1] 2\n"


def test_draws_whose_order_cannot_be_kept_are_refused():
    (problem,) = port("f <- function(x) rnorm(1) + x\nf(runif(1))").problems
    assert "random numbers of x" in problem.reason
    assert port("f <- function(x) x + rnorm(1)\nf(runif(1))").problems == []


def test_an_assignment_whose_target_is_unsettled_is_refused():
    source = "x <- 1\nf <- function() { g <- function() x <<- 2; g(); x <- 3 }"
    assert "either of two variables" in port(source).problems[0].reason


def test_trycatch_does_not_hide_it(run_r):
    with pytest.raises(NotPorted):
        run_r("tryCatch({ x <- 1; unheard.of(x) }, error = function(e) 0)")


def test_a_script_finds_its_files_and_times_itself(run_r, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "week 1").mkdir()
    (tmp_path / "week 1/d.csv").write_text("a b,y\n1,2\n")
    source = """setwd("week 1"); file.exists("d.csv", "e.csv"); names(readr::read_csv("d.csv"))
        took <- system.time({ Sys.sleep(0.02); x <- 1 }); took[["elapsed"]] > 0.01; x"""
    assert run_r(source).split() == [
        "[1]",
        "TRUE",
        "FALSE",
        "[1]",
        '"a',
        'b"',
        '"y"',
        "[1]",
        "TRUE",
        "[1]",
        "1",
    ]
    with pytest.raises(ArgumentError, match="cannot change the working folder to 'C:/Users'"):
        run_r('setwd("C:/Users")')


def test_a_missing_argument_is_named(run_r):
    with pytest.raises(ArgumentError, match="'y' is missing"):
        run_r("f <- function(x, y) x + y\nf(1)")


@pytest.mark.parametrize(
    "text", ['"); import os; ("', "'''", "a\\\\", "\\nraise SystemExit", "{x}", "\u2028", "é"]
)
def test_strings_and_names_stay_text(text):
    quoted = text.replace('"', '\\"')
    source = (
        f'`{text}` <- c("{quoted}" = 1) # {text}\nd$`{text}`\nlm(`{text}` ~ x)\n`{text}`(1)\nf("{quoted}")'
    )
    tree = ast.parse(port(source).text)
    assert [type(each) for each in tree.body if not isinstance(each, ast.Assign | ast.Expr)] == [
        ast.ImportFrom
    ]


def test_what_python_cannot_nest_is_listed():
    loops = "for (i in 1) " * 25 + "x <- 1"
    assert "the limit is 18" in port(loops).problems[0].reason
    assert "too deeply" in port("x <- " + " + ".join(["y"] * 20_000)).problems[0].reason
    assert "at most 50" in port("x" + " |> sum()" * 60).problems[0].reason


def test_nesting_up_to_the_limit_is_translated(run_r):
    assert run_r("abs(" * 45 + "-1" + ")" * 45) == "[1] 1\n"
    assert run_r("x <- 90\n" + "".join(f"if (x == {i}) {i} else " for i in range(93)) + "0") == "[1] 90\n"


def test_the_names_in_an_untranslated_call_are_not_loaded_as_data():
    ported = port("library(MASS)\npolr(Sat ~ Infl, housing, Freq)\nhead(housing)").text
    assert 'dataset("Freq"' not in ported
    assert ported.index("not_ported(") < ported.index('dataset("housing"')


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ('f <- quasi(); f[["variance"]] <- sqrt', "parts of a family cannot be changed"),
        ('set.seed(1, kind = "Wichmann-Hill")', "Mersenne-Twister"),
        ('RNGversion("latest")', "takes a version"),
        ("summary(aov(len ~ supp, ToothGrowth), split = list(sup = list(a = 1)))", "no term 'sup'"),
        ("summary(aov(len ~ supp, ToothGrowth), split = list(supp = list(a = 2)))", "from 1 to 1"),
        ("summary(aov(len ~ supp, ToothGrowth), split = list(supp = 1))", "must list its parts"),
        ("chisq.test(c(1.5, 2), simulate.p.value = TRUE)", "whole numbers"),
    ],
)
def test_a_refusal_names_its_cause(statement, cause, run_r):
    with pytest.raises(ValueError, match=cause):
        run_r(statement)
