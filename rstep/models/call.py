"""The call that made a model: what `Call:` prints, and what `update` runs again."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rstep.base.factors import level_label
from rstep.base.values import Frame, List, Vector
from rstep.display.options import settings
from rstep.display.report import Report
from rstep.errors import ArgumentError, DataError, UnknownArgument, did_you_mean, warn
from rstep.formula.frame import ModelFrame, build_frame
from rstep.formula.rows import OFFSET, SUBSET, WEIGHTS
from rstep.formula.source import Source, as_table, is_table, new_source, owned, same_data
from rstep.formula.terms import (
    Formula,
    Terms,
    formula_of_columns,
    functions_in,
    read_formula,
    read_terms,
    warn_of_idle_powers,
)
from rstep.formula.values import from_python, is_logical, missing_rows
from rstep.language.caller import ABSENT, NOWHERE, Argument, Caller, Environment
from rstep.language.deparse import quote, wrapped
from rstep.language.parse import parse
from rstep.language.syntax import Apply, Constant, Name, Node, names_in

# Arguments that are R expressions when given as text, and their labels in a model frame.
IN_DATA = {"weights": WEIGHTS, "offset": OFFSET, "subset": SUBSET}
NA_ACTIONS = ("na_omit", "na_exclude", "na_fail", "na_pass")


@dataclass(frozen=True, eq=False, repr=False)
class Call(Report):
    """`arguments` has an owned value, or None, for every argument but the formula and the data. `shown` has
    what is printed, or None, for every argument, in R's order."""

    function: str
    formula: Formula
    source: Source
    arguments: dict[str, Any]
    shown: dict[str, Node | None]

    @property
    def node(self) -> Node:
        given = {name: node for name, node in self.shown.items() if node is not None}
        names: list[str | None] = [name.rstrip("_").replace("_", ".") for name in given]
        return Apply(Name(self.function), list(given.values()), names)

    def __repr__(self) -> str:
        return wrapped(self.node)

    def get(self, name: str, default: Any = None) -> Any:
        value = self.arguments.get(name)
        return default if value is None else value

    def given(self, names: Iterable[str]) -> dict[str, Any]:
        """Those of these arguments that the call has."""
        return {name: value for name in names if (value := self.arguments.get(name)) is not None}

    def with_formula(self, formula: Formula) -> "Call":
        return replace(self, formula=formula.bare(), shown=self.shown | {"formula": formula.node})

    def with_arguments(self, changes: dict[str, Any], caller: Environment = NOWHERE) -> "Call":
        for name in changes:
            if name not in self.shown:
                raise UnknownArgument(
                    f"{self.function}() has no argument {name!r}.{did_you_mean(name, self.shown)}"
                )
        r_rules = caller.uses_r or self.source.r_rules or isinstance(changes.get("data"), List)
        written = caller.arguments(None, changes)
        arguments = dict(self.arguments)
        shown = dict(self.shown)
        for name, value in changes.items():
            if name != "data":
                arguments[name] = _kept(name, value, r_rules)
            shown[name] = shown_argument(name, value, arguments.get(name), written[name])
        source = self.source
        if "data" in changes:
            variable = written["data"].variable
            local_names = source.local_names
            if variable and caller.is_local(variable):
                local_names |= {variable}
            source = new_source(changes["data"], variable, r_rules, source.variables, local_names)
        elif r_rules != source.r_rules:
            source = replace(source, r_rules=r_rules)
        return Call(self.function, self.formula, source, arguments, shown)

    def terms(self) -> Terms:
        return read_terms(
            self.formula, None if self.source.data is None else lambda: list(self.source.columns)
        )

    def build_frame(self, caller: Environment, keeps_levels: bool = False) -> ModelFrame:
        """The model frame for the formula and the arguments weights, offset, subset, na_action and contrasts."""
        labels = None
        values = {}
        nodes: dict[str, Node] = {}
        for name, label in IN_DATA.items():
            if (given := self.arguments.get(name)) is None:
                continue
            if isinstance(given, Node):
                nodes[label] = given
            elif label == SUBSET and isinstance(given, pd.Index):
                labels = given
            else:
                values[label] = given
                nodes[label] = Name(label)
        source = replace(self.source, variables=self.source.variables | values) if values else self.source
        subset = nodes.pop(SUBSET, labels)
        frame = build_frame(
            self.terms(),
            source,
            caller,
            nodes,
            subset,
            self.get("na_action", settings.na_action.replace(".", "_")),
            self.get("contrasts"),
            keeps_levels,
        )
        if frame.rows.na_action == "na_pass" and not keeps_levels:
            for label, value in frame.variables.items():
                if missing_rows(value).any():
                    raise DataError(
                        f"{label} has missing values, which a model cannot use; na_action is na_pass"
                    )
        return frame


def record_model(function: str, formula: object, **arguments: object) -> tuple[Call, ModelFrame]:
    """`record_call` for the user's running call, and its model frame."""
    caller = Caller()
    call = record_call(function, caller, formula, **arguments)
    frame = call.build_frame(caller)
    warn_of_idle_powers(call.formula.right)
    return call, frame


def record_call(function: str, caller: Caller, formula: object, **arguments: object) -> Call:
    """The call of `function`. Pass `data` and all other arguments in R's order, with None for those not given."""
    # R's generics call their first argument x or object, also when it is a formula.
    leading = caller.spellings().parameters[:1]
    first = leading[0] if leading in (("x",), ("object",)) else "formula"
    written = caller.arguments(None, {first: formula})[first]
    source = new_source(None)
    if not isinstance(formula, str) and is_table(formula) and arguments.get("data") is None:
        # A frame alone stands for its first column against the others.
        source = new_source(formula, written.variable)
        formula = formula_of_columns(list(source.columns))
    read = read_formula(formula)
    # Python's ways to put a text together say less than the formula does.
    node = written.node
    is_named = isinstance(node, Name) or (isinstance(node, Apply) and isinstance(node.target, Name))
    nothing = dict.fromkeys(arguments)
    blank = Call(
        function, read.bare(), source, nothing, {"formula": node if is_named else read.node, **nothing}
    )
    call = blank.with_arguments(
        {name: value for name, value in arguments.items() if value is not None}, caller
    )
    own = read.own_variables()
    if own and read.caller is None and not (isinstance(formula, Terms) and formula.origin is None):
        # What a fit has kept gives way to the variables of the function that is running.
        own = {name: value for name, value in own.items() if not caller.is_local(name.removesuffix("()"))}
    return replace(call, source=call.source.with_variables(own)) if own else call


def na_action_name(action: object) -> str:
    name = str(getattr(action, "__name__", action)).replace(".", "_")
    if name not in NA_ACTIONS:
        raise ArgumentError(f"na_action must be one of {', '.join(NA_ACTIONS)}, not {name}")
    return name


def _kept(name: str, value: object, r_rules: bool) -> object:
    if value is None:
        return None
    if name in IN_DATA and isinstance(value, str):
        return parse(value)
    if name == "na_action":
        return na_action_name(value)
    if name == "subset" and isinstance(value, pd.Index) and value.dtype != bool:
        return value
    if (
        name == "subset"
        and not r_rules
        and not isinstance(value, Vector)
        and not is_logical(from_python(value))
    ):
        raise ArgumentError(
            "subset takes a mask of True and False, a pandas Index of row labels, or an R expression in quotes, "
            'such as subset="train", where positions count from 1, not from 0'
        )
    return value.to_numpy(copy=True) if isinstance(value, pd.Index) else owned(value)


def shown_argument(name: str, value: object, kept: object, written: Argument) -> Node | None:
    if value is None:
        return None
    if isinstance(kept, Node):
        return kept
    if written.node is not None:
        return written.node
    if not isinstance(value, Frame) and hasattr(value, "r_spelling"):
        return parse(value.r_spelling)
    return _literal(value) or Name(name)


def _literal(value: object) -> Node | None:
    """R's spelling of a value that is small enough to have been typed."""
    if isinstance(value, str):
        return Constant(value, quote(value))
    if isinstance(value, Real | np.bool_):
        return Constant(None, level_label(float(value) if type(value) is int else value))
    if callable(value) and hasattr(value, "__name__"):
        return Name(value.__name__.replace("_", "."))
    if isinstance(value, Mapping | list | tuple) and len(value) <= 20:
        named = isinstance(value, Mapping)
        items = [_literal(item) for item in (value.values() if isinstance(value, Mapping) else value)]
        if not named or not any(isinstance(item, Apply) for item in items):
            known = [item for item in items if item is not None]
            names: list[str | None] = [str(key) if named else None for key in value]
            return Apply(Name("list" if named else "c"), known, names) if len(known) == len(items) else None
    return None


def updated_call(
    call: Call, frame: ModelFrame, formula: object, changes: dict[str, Any], caller: Caller
) -> Call:
    """R's `update`, on the data that the fit has kept; under `rstep.r`, as in R, on what its names mean now."""
    source = _as_it_is_now(frame.source, caller) if caller.uses_r else frame.source
    kept = dict(source.variables)
    call = replace(call, source=source).with_arguments(changes, caller)
    retyped = {name for key in changes if isinstance(node := call.get(key), Node) for name in names_in(node)}
    if formula is not None:
        change = read_formula(formula)
        retyped.update(names_in(change.node))
        for name in functions_in(change.node):
            if callable(caller.variable(name, is_function=True)):
                kept.pop(name + "()", None)
        expanded = call.with_formula(frame.terms.formula.updated(change)).terms()
        warn_of_idle_powers(change.right)
        call = call.with_formula(expanded.simplified().formula)
    # What the user names anew means what it means now, unless it is a variable of the model's rows.
    in_model = set(names_in(frame.terms.formula.node))
    for name in retyped & kept.keys():
        if caller.variable(name) is not ABSENT and (name not in in_model or _is_scalar(kept[name])):
            del kept[name]
    source = replace(call.source, variables=kept)
    call = replace(call, source=source if formula is None else source.with_variables(change.own_variables()))
    warn_if_workspace_differs(call.source, caller)
    return call


def _as_it_is_now(source: Source, caller: Caller) -> Source:
    """What the caller cannot see stays as the fit has kept it, and so does a function's variable outside it."""

    def is_visible(name: str) -> bool:
        plain = name.removesuffix("()")
        is_there = caller.get(caller.python_name(plain)) is not ABSENT
        return is_there and caller.is_local(plain) == (name in source.local_names)

    kept = {name: value for name, value in source.variables.items() if not is_visible(name)}
    name = source.data_name
    if name is not None and is_visible(name) and isinstance(now := caller.get(name), Frame):
        return replace(source, data=as_table(now), variables=kept, read={}, borrowed_rows=None)
    return replace(source, variables=kept)


def _is_scalar(value: object) -> bool:
    return np.isscalar(value) or (isinstance(value, Vector) and len(value) == 1)


def check_own_data(source: Source, data: object) -> None:
    """A `data=` given beside a fit must be the fit's own. Without one, the workspace is compared instead."""
    if data is None:
        warn_if_workspace_differs(source, Caller())
    elif not source.is_part_of(as_table(data)):
        raise ArgumentError("data= is not the data of this fit; fit the model on that data first")


def warn_if_workspace_differs(source: Source, caller: Caller) -> None:
    """R refits on whatever the names mean now; say so where that is not what the fit has kept."""
    name = source.data_name or ""
    now = caller.get(name)
    is_alike = type(now) is type(source.data) or (isinstance(now, Frame) and isinstance(source.data, dict))
    if is_alike and not source.is_part_of(now):
        changed = [name]
        remedy = f"update(fit, data={name}) does that"
    else:
        changed = [key for key in source.variables if _has_changed(key, source, caller)]
        remedy = "fit the model again for that"
    if changed:
        warn(
            f"the fit keeps its own copy of {changed[0]}, which has since changed. R would use the new one; {remedy}"
        )


def _has_changed(name: str, source: Source, caller: Caller) -> bool:
    """A global variable is not the function's variable of the same name."""
    old = source.variables[name]
    new = caller.get(caller.python_name(name))
    is_another = name in source.local_names and not caller.is_local(name)
    return type(old) is type(new) and not callable(old) and not is_another and not same_data(old, new)
