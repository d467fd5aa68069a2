"""Gathers the names of `rstep.r`: the builtins, rstep's own functions on R's values, and the constants."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import rstep
from rstep.arguments import Named, flattened, python_name
from rstep.base import library, show
from rstep.base.calling import Builtin, builtins_in
from rstep.base.convert import as_value
from rstep.base.results import Result, on_values
from rstep.base.values import Value
from rstep.formula.library import OWN
from rstep.language.caller import UNKNOWN, Argument, argument_spellings
from rstep.r import (
    bases,
    by_formula,
    conditions,
    control,
    core,
    data,
    deparsing,
    fit_parts,
    functions,
    masks,
    methods,
    output,
    reshaping,
    session,
    variables,
    visibility,
)

# These arguments are evaluated in the data by R's rules, so they stay R's values.
NATIVE = frozenset({"data", "subset", "weights", "offset", "contrasts", "contrasts_arg"})
FITTING = (
    "lm",
    "glm",
    "glm_nb",
    "aov",
    "rlm",
    "lmrob",
    "lqs",
    "lmsreg",
    "ltsreg",
    "lm_ridge",
    "loess",
    "update",
    "model_frame",
    "model_matrix",
    "glmnet",
    "cv_glmnet",
    "pcr",
    "plsr",
)
OF_SAMPLES = (
    *(
        "t_test",
        "var_test",
        "cor_test",
        "shapiro_test",
        "wilcox_test",
        "ks_test",
        "kruskal_test",
        "fligner_test",
    ),
    *("bartlett_test", "oneway_test", "leveneTest", "pairwise_t_test", "pairwise_wilcox_test"),
    *("chisq_test", "fisher_test", "mcnemar_test", "prop_test", "binom_test", "hat"),
)
# R's control flow and lazy evaluation. What they define replaces any other function of its name.
LANGUAGE = (
    by_formula,
    conditions,
    control,
    deparsing,
    functions,
    masks,
    methods,
    session,
    variables,
    visibility,
)


def python_spelling(name: str) -> str:
    """The name in `rstep.r` of R's function: `is.na` is `is_na`, and `names<-` is `set_names`."""
    return python_name("set_" + name.removesuffix("<-") if name.endswith("<-") else name)


def _from_builtin(function: Builtin, name: str) -> Callable[..., Any]:
    def call(*args: object, **named: object) -> Any:
        def spellings() -> list[Argument]:
            written = argument_spellings(name)
            return [*map(written.at, range(len(args))), *(written.named.get(key, UNKNOWN) for key in named)]

        return function.call(*flattened(args, named), spellings)

    functools.update_wrapper(call, function.body, ("__doc__",), ())
    call.__name__ = call.__qualname__ = name
    call.__doc__ = call.__doc__ or f"R's `{function.name}`."
    vars(call).update(builtin=function, visible=function.visible)
    return call


def _is_data(argument: object) -> bool:
    if type(argument) is Named:
        argument = argument.value
    if isinstance(argument, str):
        return "~" not in argument
    return argument is None or (isinstance(as_value(argument), Value) and not isinstance(argument, Result))


def _either(for_data: Callable[..., Any], for_others: Callable[..., Any]) -> Callable[..., Any]:
    """One name for a function that base R has for data and rstep has for fits, such as `summary`."""

    @functools.wraps(for_others)
    def call(*args: object, **named: object) -> Any:
        first = args[0] if args else next(iter(named.values()), None)
        return (for_data if _is_data(first) else for_others)(*args, **named)

    vars(call).update(vars(for_data), __wrapped__=for_others)
    return call


def _returning(printer: Callable[..., Any], result: Callable[..., Any]) -> Callable[..., Any]:
    """In R, a function that prints also gives a result, unseen."""

    @functools.wraps(printer)
    def call(*args: object, **named: object) -> Any:
        printer(*args, **named)
        return visibility.invisible(result(*args, **named))

    return visibility.without_echo(call)


def _native(name: str, function: Callable[..., object]) -> frozenset[str | int]:
    if name not in FITTING:
        return frozenset()
    return NATIVE | {
        place for place, each in enumerate(inspect.signature(function).parameters) if each in NATIVE
    }


def _gathered() -> dict[str, object]:
    builtins = library.BUILTINS | OWN | builtins_in(show, core, output, fit_parts, reshaping, *LANGUAGE)
    spelled = {python_spelling(name): function for name, function in builtins.items()}
    wrapped = {
        name: _from_builtin(function, name) for name, function in spelled.items() if name.isidentifier()
    }
    names: dict[str, object] = dict(wrapped)
    for name in {*rstep.__all__, "df"}:  # type: ignore[misc]
        thing = getattr(rstep, name)
        if not inspect.isfunction(thing):
            names[name] = thing
        elif name in wrapped:
            names[name] = _either(wrapped[name], on_values(thing, name, _native(name, thing)))
        else:
            names[name] = on_values(thing, name, _native(name, thing), name in OF_SAMPLES)
    for name in ("predict", "predict_lm", "predict_glm"):
        names[name] = bases.reading_frames(names[name])  # type: ignore[arg-type]
    names["predict"] = bases.predicting(names["predict"])  # type: ignore[arg-type]
    names["sumary"] = _returning(names["sumary"], names["summary"])  # type: ignore[arg-type]
    names["printCoefmat"] = _returning(names["printCoefmat"], lambda x, *_, **__: x)  # type: ignore[arg-type]
    names |= {name: wrapped[name] for name in ("attach", "detach", "options")}
    names |= {name: getattr(module, name) for module in LANGUAGE for name in module.__all__}
    constants = {python_name(name): value for name, value in library.CONSTANTS.items()}
    names |= constants | core.CONSTANTS | core.FUNCTIONS | data.FUNCTIONS
    names |= dict.fromkeys(["print", "show"], visibility.without_echo(wrapped["print"]))
    # So that a function can be given by its name, as in sapply(fits, "coef").
    by_name: dict[str, Callable[..., object]] = {
        name.rstrip("_").replace("_", "."): thing for name, thing in names.items() if callable(thing)
    }
    Builtin.known = {**by_name, **builtins}
    variables.OFFERED.update(names)
    return names


NAMESPACE = _gathered()
