"""What `rstep.r` offers, and the facts about R's functions that translating needs."""

import inspect
import re
from functools import cache

import rstep.r
from rstep.base.library import BUILTINS
from rstep.language.names import identifier
from rstep.language.spelling import UNDERSCORED


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# The names that translated code uses of its own accord. A script's function of such a name is renamed.
ONLY_PYTHON = words(
    """DROP MISSING NO_DROP NULL NotPorted R_NAMES argument_text as_name as_value at autoprint both callable
    copy dots dots_item each either force_now function generic inherited is_in later keep_plots lazy_ifelse
    edited member named not_ported or_null replaced variables which_case"""
)
HELPERS = ONLY_PYTHON | words(
    "as_formula as_integer assign c data dataset get invisible is_null kronecker missing outer print seq warning with_"
)
INFIX = {"%in%": "is_in", "%o%": "outer", "%x%": "kronecker"}
# Their arguments' names become the names of the result, so they keep their dots and their order.
NAMING = words(
    """c list data.frame cbind rbind cbind.data.frame rbind.data.frame expand.grid table transform structure
    interaction paste paste0 cat sprintf mapply Map order anova AIC BIC compareCoefs boxplot switch tibble"""
)
NAMING_SETTINGS = words(
    """row.names check.names deparse.level use.names make.row.names na.last na.rm lex.order KEEP.OUT.ATTRS
    fix.empty.names"""
)
# The position of the argument that is a function.
FUNCTION_POSITIONS = {
    **dict.fromkeys(["do.call", "Reduce", "Filter", "Map", "mapply", "match.fun", "Vectorize", "Negate"], 0),
    **dict.fromkeys(["optimize", "optimise", "uniroot", "integrate", "nlm", "curve", "Find", "Position"], 0),
    **dict.fromkeys(["sapply", "lapply", "vapply", "boot", "optim", "glm"], 1),
    **dict.fromkeys(["apply", "tapply", "outer", "aggregate", "by", "combn", "cv.glm"], 2),
    "sweep": 3,
}
FUNCTION_ARGUMENTS = words(
    """FUN fun f fn func what statistic family link panel lower.panel upper.panel diag.panel na.action psi
    center cost vcov vcov. distribution error warning contrasts"""
)
FAMILIES = words("binomial poisson gaussian Gamma inverse.gaussian quasibinomial quasipoisson quasi")
LINKS = words("logit probit cloglog cauchit log identity sqrt inverse")
FACTORIES = words("Vectorize Negate match.fun ecdf approxfun splinefun stepfun generic")
DRAWING = words(
    """plot points lines text title abline legend pairs hist boxplot barplot qqnorm qqline qqplot curve matplot
    matlines matpoints segments arrows rect polygon rug grid axis mtext box layout dotchart stripchart
    interaction.plot termplot coplot panel.smooth scatter.smooth image contour pie mosaicplot symbols
    plot.new frame plot.window pdf png jpeg svg tiff dev.new graphics.off avPlot avPlots crPlot crPlots
    residualPlot residualPlots influenceIndexPlot infIndexPlot scatterplot scatterplotMatrix spm ellipse
    dataEllipse confidenceEllipse halfnorm qqnorml prplot validationplot coefplot predplot scoreplot
    loadingplot biplot screeplot boxcox Cpplot boxCox logtrans plot_step acf pacf truehist marginalModelPlots mmps
    leveragePlots eqscplot layout.show x11 X11 windows quartz"""
)
INVISIBLE = DRAWING | words(
    """invisible print cat message warning stopifnot set.seed RNGversion load save saveRDS data attach
    detach rm remove assign str stem writeLines write write.csv write.table printCoefmat print.default
    print.data.frame sumary select setwd Sys.sleep sink flush.console"""
)
# Invisible when they set something.
SETTERS = words("par options palette RNGkind")
# These print for some of their arguments and return their text for others.
SOMETIMES_VISIBLE = words("scatterplot qqPlot influencePlot do.call kable")
RANDOM = words(
    "set.seed sample sample.int jitter boot Boot cv.glm cv.glmnet simulate mvrnorm lqs ltsreg lmsreg lmrob"
)
DISTRIBUTIONS = words(
    """norm unif exp binom pois t chisq f gamma beta cauchy lnorm logis weibull geom hyper nbinom multinom
    wilcox signrank"""
)
FINAL_CLASSES = words("glm rlm lmrob loess glmnet cv.glmnet regsubsets qr formula")
GENERICS = words("predict summary anova residuals coef plot hist confint print solve")
OTHER_SPELLINGS = {
    name: name.partition(".")[0]
    for name in words(
        """plot.lm plot.default hist.default text.default points.default lines.default boxplot.default
        barplot.default pairs.default update.formula summary.data.frame print.table rev.default"""
    )
}
OTHER_SPELLINGS["frame"] = "plot.new"
S3_GENERICS = words(
    """print summary predict plot format toString coef residuals fitted mean length anova confint lines points
    vcov as.character as.data.frame update"""
)
# They show no argument's spelling, so a name inside them needs no entry in R_NAMES.
UNLABELLED = words(
    """c list print cat summary coef coefficients predict resid residuals fitted confint vcov names dim nrow
    ncol length mean sum sd var min max round sqrt abs log exp which.min which.max head tail points lines
    abline return paste paste0 sapply lapply apply tapply rep seq matrix with within transform subset anova
    order sort is.na legend text"""
)
BASE_PACKAGES = words("base stats utils graphics grDevices methods datasets splines tools")
PACKAGES = BASE_PACKAGES | words(
    """MASS car carData leaps lmtest sandwich boot broom robustbase robustHD glmnet pls faraway knitr magrittr"""
)
WITHOUT_DATA = BASE_PACKAGES | words(
    """leaps broom knitr magrittr rmarkdown kableExtra readr readxl tibble purrr gridExtra xtable
    tidyr dplyr stringr tidyverse GGally printr Matrix scales ggplot2 corrplot stargazer"""
)
# Many lessons attach ggplot2, which is searched only for these.
GGPLOT_DATA = words(
    "diamonds economics economics_long faithfuld midwest mpg msleep presidential seals txhousing"
)
# dplyr's verbs that share a name with a function of rstep.r.
DPLYR_VERBS = words("select filter lag recode arrange rename count slice")
# Lines that only set up an R session. They stay as comments.
HOUSEKEEPING = words(
    """library require requireNamespace install.packages update.packages help help.search View example vignette
    citation sessionInfo p_load theme_set"""
)
OUT_OF_SCOPE = {
    "ggplot2": r"ggplot|qplot|aes|labs|ggtitle|(geom|stat|scale|theme|facet|coord)_\w+",
    "dplyr": r"mutate|summari[sz]e|group_by|arrange|pull|\w+_join|glimpse",
    "S4": r"setClass|setGeneric|setMethod|setRefClass|new|isVirtualClass",
    "computing on the language": r"eval|parse|quote|substitute|match\.call|sys\.call|NextMethod|UseMethod",
}
SHELL_CALLS = words("system system2 shell pipe shell.exec")


def offered(python_name: str) -> object | None:
    return getattr(rstep.r, python_name) if python_name in _exports() else None


@cache
def _exports() -> frozenset[str]:
    return frozenset(rstep.r.__all__)


def is_function(name: str) -> bool:
    """Whether rstep.r has R's function of this name."""
    function = offered(identifier(name))
    # Other packages have a `t_test` and a `read_table` that are not R's `t.test` and `read.table`.
    is_lookalike = "_" in name and name not in BUILTINS and name not in UNDERSCORED
    return callable(function) and not is_lookalike and name not in ONLY_PYTHON


def generic_for(name: str) -> str | None:
    """`predict.glm` is `predict`, if rstep.r lacks that method and no other class inherits from its class."""
    if name in OTHER_SPELLINGS and not is_function(name):
        return OTHER_SPELLINGS[name]
    generic, _, kind = name.partition(".")
    is_method = kind in FINAL_CLASSES
    return generic if is_method and not is_function(name) and generic in GENERICS else None


def is_constant(name: str) -> bool:
    """Whether rstep.r has R's variable of this name, such as `pi`."""
    return identifier(name) in _exports() and not callable(offered(identifier(name))) and name not in HELPERS


@cache
def parameters(name: str) -> list[str]:
    """The parameters of rstep.r's function that can be given by position."""
    function = offered(identifier(name))
    if not callable(function):
        return []
    if hasattr(function, "builtin"):
        return list(function.builtin.matcher.positional)
    every = inspect.signature(function).parameters.values()
    return [each.name for each in every if each.kind in (each.POSITIONAL_OR_KEYWORD, each.POSITIONAL_ONLY)]


def has_effects(name: str) -> bool:
    """Whether a call prints, draws, stops or takes random numbers."""
    return name in INVISIBLE or name == "stop" or is_random(name)


def is_random(name: str) -> bool:
    return name in RANDOM or (name[:1] == "r" and name[1:] in DISTRIBUTIONS)


def is_invisible(name: str) -> bool:
    return name in INVISIBLE or not getattr(offered(identifier(name)), "visible", True)


def draws(name: str) -> bool:
    """Whether rstep's function of this name belongs with the plots."""
    module = getattr(getattr(rstep, identifier(name), None), "__module__", "")
    return module.startswith("rstep.plots")


def why_unknown(name: str) -> str:
    for package, members in OUT_OF_SCOPE.items():
        if re.fullmatch(members, name):
            return f"{package} is not translated: {name}()"
    return f"rstep has no function {name}()"
