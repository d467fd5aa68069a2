"""The functions of R that do not evaluate their arguments in the usual way."""

from collections.abc import Callable
from dataclasses import replace

from rstep.io.shipped import GROUPS
from rstep.language.names import identifier
from rstep.language.statements import Assign, Block, Function, Line, Switch, walk
from rstep.language.syntax import EMPTY, Apply, Chain, Constant, Name, Node, is_call
from rstep.port import vocabulary
from rstep.port.defaults import is_literal
from rstep.port.explicit import Rewriter, search_path, word
from rstep.port.nodes import (
    FALSE,
    NULL,
    Helper,
    Lazy,
    Quoted,
    Refused,
    Remark,
    callee,
    helper_call,
    matched,
    root_name,
    text,
)

PROMISED = ("try", "tryCatch", "suppressWarnings", "suppressMessages", "system.time", "capture.output")


class Forms(Rewriter):
    def special_forms(self) -> dict[str, Callable[[Apply], Node]]:
        return {
            "with": self.with_,
            "within": self.within,
            "subset": self.subset,
            "transform": self.transform,
            "replicate": self.replicate,
            "local": self.local,
            "curve": self.curve,
            "switch": self.switch,
            "ifelse": self.ifelse,
            "assign": self.assign,
            "data": self.data,
            "load": self.load,
            "deparse": self.deparse,
            "deparse1": self.deparse,
            "expression": self.expression,
            "bquote": self.bquote,
            "read_csv": self.read_csv,
            "suppressPackageStartupMessages": self.promised,
            **dict.fromkeys(PROMISED, self.promised),
            "detach": self.by_name,
            **dict.fromkeys(["rm", "remove"], self.remove),
            **dict.fromkeys(vocabulary.HOUSEKEEPING, self.housekeeping),
        }

    def delaying(self, call: Apply, parameters: list[str], *delayed: str, masked: bool = True) -> Apply:
        positions = matched(call, parameters)
        chosen = [positions[each] for each in delayed if each in positions]
        return self.rewritten(call, {i: self.lazy(call.arguments[i], masked) for i in chosen})

    def with_(self, call: Apply) -> Node:
        return self.delaying(call, ["data", "expr"], "expr")

    def within(self, call: Apply) -> Node:
        call = self.delaying(call, ["data", "expr"], "expr")
        for block in call.arguments:
            if isinstance(block, Lazy):
                body = block.body if isinstance(block.body, Block) else Block([Line(block.body)])
                assignments = [each for each in walk(body, False) if isinstance(each, Assign)]
                for each in assignments:
                    if callee(each.value) == "inherited":
                        # `rm` takes the column away.
                        each.value = NULL
                made = dict.fromkeys(root_name(each.target) for each in assignments)
                result = helper_call("variables", [text(name) for name in made if name])
                block.body = replace(body, lines=[*body.lines, Line(result)])
        return call

    def subset(self, call: Apply) -> Node:
        return self.delaying(call, ["x", "subset", "select", "drop"], "subset", "select")

    def transform(self, call: Apply) -> Node:
        named = [i for i, name in enumerate(call.names) if name and not is_literal(call.arguments[i])]
        return self.rewritten(call, {i: self.lazy(call.arguments[i], masked=True) for i in named})

    def replicate(self, call: Apply) -> Node:
        return self.delaying(call, ["n", "expr", "simplify"], "expr", masked=False)

    def local(self, call: Apply) -> Node:
        return self.delaying(call, ["expr"], "expr", masked=False)

    def promised(self, call: Apply) -> Node:
        position = matched(call, ["expr"]).get("expr")
        if position is None:
            return self.plain(call)
        inner = call.arguments[position]
        if is_call(call, "suppressPackageStartupMessages") or callee(inner) in vocabulary.HOUSEKEEPING:
            return self(inner)
        delayed = [i for i, name in enumerate(call.names) if i == position or name in (None, "finally")]
        if not is_call(call, "capture.output"):
            delayed = [i for i in delayed if i == position or call.names[i]]
        return self.rewritten(call, {i: self.lazy(call.arguments[i], shares=True) for i in delayed})

    def curve(self, call: Apply) -> Node:
        positions = matched(call, ["expr", "xname"]) if "xname" in call.names else matched(call, ["expr"])
        if (
            "expr" not in positions
            or isinstance(body := call.arguments[positions["expr"]], Name)
            and body.name != "x"
        ):
            return self.plain(call)
        variable = word(call.arguments[positions["xname"]]) if "xname" in positions else "x"
        function = Function({variable or "x": None}, self(body), place=body.place)
        return self.rewritten(call, {positions["expr"]: function})

    def switch(self, call: Apply) -> Node:
        if not call.arguments:
            return Refused("switch() needs a value to choose by", place=call.place)
        cases: list[tuple[list[str | int], Node]] = []
        labels: list[str | int] = []
        by_position = not any(call.names[1:])
        for position, (name, body) in enumerate(zip(call.names[1:], call.arguments[1:], strict=True), 1):
            if name is None and not by_position:
                # The cases that fall through to the default need no label of their own.
                labels = []
            else:
                labels.append(name or position)
            if body is not EMPTY:
                cases.append((labels, self(body)))
                labels = []
        if sum(not labels for labels, _ in cases) > 1:
            return Refused("switch() has two defaults", place=call.place)
        return Switch(self(call.arguments[0]), cases, place=call.place)

    def ifelse(self, call: Apply) -> Node:
        """R skips a branch that no element takes, which matters if it draws random numbers or calls the script."""
        positions = matched(call, ["test", "yes", "no"])
        branches = [positions[each] for each in ("yes", "no") if each in positions]
        inside = [node for i in branches for node in walk(call.arguments[i])]
        if not any(
            isinstance(node, Assign)
            or (name := callee(node))
            and (name in self.own or vocabulary.has_effects(name))
            for node in inside
        ):
            return self.plain(call)
        call = replace(call, target=Helper("lazy_ifelse"))
        return self.rewritten(call, {i: self.lazy(call.arguments[i], shares=True) for i in branches})

    def assign(self, call: Apply) -> Node:
        match call:
            case Apply(arguments=[Constant(value=str(name)), value], names=[None, None]):
                return Assign(Name(name), self(value), place=call.place)
        where = matched(call, ["x", "value", "pos", "envir"])
        scope = call.arguments[where["envir"]] if "envir" in where else None
        if scope is not None and (word(scope) == ".GlobalEnv" or is_call(scope, "globalenv")):
            kept = [where[each] for each in ("x", "value") if each in where]
            return helper_call("assign", [self(call.arguments[i]) for i in kept], call.place)
        if len(call.arguments) > 2:
            return Refused("assign() to an environment is not translated", place=call.place)
        return self.plain(call)

    def remove(self, call: Apply) -> Node:
        """In a function, `rm(x)` uncovers the script's `x`, and must not delete it."""
        if not self.depth:
            return self.by_name(call)
        names = [name for name in map(word, call.arguments) if name]
        if len(names) < len(call.arguments) or any(call.names):
            return Refused("inside a function, rm() is translated only with plain names", place=call.place)
        lines = [
            Line(Assign(Name(name), helper_call("inherited", [text(identifier(name))]))) for name in names
        ]
        return Block(lines, place=call.place)

    def by_name(self, call: Apply) -> Node:
        """`rm(x)` and `detach(d)` take names, not values."""
        if is_call(call, "detach") and call.arguments:
            first = call.arguments[0]
            if isinstance(first, Chain) or (word(first) or "").startswith("package:"):
                return Remark(place=call.place)
        names = {i: word(each) for i, each in enumerate(call.arguments) if call.names[i] in (None, "name")}
        return self.rewritten(call, {i: text(name) for i, name in names.items() if name})

    def housekeeping(self, call: Apply) -> Node:
        if callee(call) in ("library", "require", "p_load"):
            for key, argument in zip(call.names, call.arguments, strict=True):
                name = word(argument)
                if name and key in (None, "package") and name not in self.packages:
                    self.packages += ["tidyverse", "ggplot2"] if name == "tidyverse" else [name]
        return Remark(place=call.place)

    def load(self, call: Apply) -> Node:
        self.has_loaded = True
        return self.plain(call)

    def data(self, call: Apply) -> Node:
        if "list" in call.names:
            return self.plain(call)
        wanted = [word(each) for each, key in zip(call.arguments, call.names, strict=True) if key is None]
        lines = []
        bare = [each.name for each in call.arguments if isinstance(each, Name)]
        for name in filter(None, wanted):
            where = search_path(self.packages, name)
            if "package" in call.names:
                where = {"package": self(call.arguments[call.names.index("package")])}
            # A file of data may hold objects of other names, and then the script never uses the file's.
            is_unused = self.mentions[name] <= bare.count(name)
            is_nowhere = not where and name not in GROUPS and name not in self.shipped
            if is_nowhere and is_unused:
                # R only warns of a data set that it cannot find.
                lines.append(Line(helper_call("warning", [text(f"data set {name!r} not found")], call.place)))
            elif name in GROUPS or is_unused:
                lines.append(Line(helper_call("data", [text(name)], call.place, **where)))
            elif is_nowhere and self.has_loaded:
                lines.append(Line(helper_call("data", [text(name)], call.place, overwrite=FALSE)))
            else:
                value = helper_call("dataset", [text(name)], call.place, **where)
                lines.append(Line(Assign(Name(name), value, place=call.place)))
        if len(lines) == 1:
            return lines[0].node
        return Block(lines, place=call.place) if lines else Remark(place=call.place)

    def read_csv(self, call: Apply) -> Node:
        """readr's reader, which keeps the names of the columns as they are."""
        if call.names not in ([None], ["file"]):
            return Refused("readr's read_csv() is translated only without settings", place=call.place)
        return helper_call("read.csv", [self(call.arguments[0])], call.place, check_names=FALSE)

    def deparse(self, call: Apply) -> Node:
        match call.arguments:
            case [Apply(target=Name(name="substitute"), arguments=[Name(name=name)]), *_]:
                return helper_call("argument_text", [text(name)], call.place)
        return self.plain(call)

    def expression(self, call: Apply) -> Node:
        return replace(call, arguments=[Quoted(each, place=each.place) for each in call.arguments])

    def bquote(self, call: Apply) -> Node:
        """Each `.(x)` is emptied, and x is passed beside the text."""
        values = []
        for node in walk(call.arguments[0] if call.arguments else NULL):
            if isinstance(node, Apply) and is_call(node, ".") and node.arguments:
                values.append(self(node.arguments.pop()))
                node.names.pop()
        return helper_call("bquote", [*map(Quoted, call.arguments[:1]), *values], call.place)
