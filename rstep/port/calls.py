"""An R call as a Python call."""

from rstep.language.names import identifier
from rstep.language.statements import Function, If, Switch, walk
from rstep.language.syntax import EMPTY, Apply, Member, Name, Node
from rstep.port import vocabulary
from rstep.port.code import ATOM, Code, called
from rstep.port.explicit import function_position
from rstep.port.expressions import Expressions
from rstep.port.nodes import Helper, Quoted, Refused, Untranslatable, callee, ungrouped
from rstep.port.scopes import Scope

# These keep an argument or look at it as it is, as a script's own functions ("") do. The others take a formula
# as text, and hand values to a callback.
KEEPING = vocabulary.words(
    """c list print class inherits length paste paste0 as.character format deparse deparse1 invisible tryCatch do.call
    sapply lapply dput"""
) | {""}
CALLABLE = Name | Helper | Member | Apply | Function | If | Switch | Refused


class Calls(Expressions):
    def function_called(self, name: str) -> Code:
        """The function of this name. R passes over variables that hold something else."""
        names = self.program.names
        owners = [each for each in self.position.scope.outwards() if name in each.variables]
        if self.is_still_rsteps(name):
            return Code(identifier(name))
        if any(name in each.functions for each in owners):
            function = names.function(name)
            if self.is_labelled:
                names.show(function, name)
        elif vocabulary.is_function(name):
            function = identifier(name)
        elif owners:
            return Code(self.variable(name))
        else:
            raise Untranslatable(vocabulary.why_unknown(name))
        if owners and self.may_be_given_function(name, owners[0]):
            variable = self.variable(name)
            return Code(f"({variable} if callable({variable}) else {function})")
        return Code(function)

    def may_be_given_function(self, name: str, owner: Scope) -> bool:
        """Whether this is an argument that nothing shows to be data."""
        is_open = name in owner.parameters and isinstance(owner.parameters[name], Helper | None)
        return is_open and name not in owner.functions and name not in self.program.operands

    def call(self, call: Apply) -> Code:
        name = callee(call)
        if name == "return":
            raise Untranslatable("return() cannot stand inside an expression")
        if name == "assign" and isinstance(call.target, Name) and self.position.scope.parent is not None:
            raise Untranslatable("inside a function, assign() needs its name as a plain string")
        if not isinstance(ungrouped(call.target), CALLABLE):
            raise Untranslatable("this calls something that is not a function")
        target = self.function_called(name) if isinstance(call.target, Name) else self.expression(call.target)
        is_library = bool(name) and target.text == identifier(name) and self.is_offered(call)
        was_labelled = self.is_labelled
        self.is_labelled |= name not in vocabulary.UNLABELLED and (
            is_library or "argument_text" in self.program.called
        )
        try:
            return called(target.at(ATOM), *self.arguments(call, is_library))
        finally:
            self.is_labelled = was_labelled

    def is_offered(self, call: Apply) -> bool:
        name = callee(call)
        is_own = any(name in each.functions for each in self.position.scope.outwards())
        return isinstance(call.target, Helper) or (vocabulary.is_function(name) and not is_own)

    def arguments(self, call: Apply, is_library: bool) -> list[str]:
        """Python wants the named arguments last. Where their order matters, they are written `named("a", 1)`."""
        name = callee(call) if is_library else ""
        keys, nodes = self.without_gaps(call, is_library)
        if name in vocabulary.UNLABELLED:
            nodes = self.as_they_stand(nodes)
        if any(key and getattr(node, "name", "") == "..." for key, node in zip(keys, nodes, strict=True)):
            raise Untranslatable("... cannot be given a name")
        function_at = function_position(call) if is_library and len(nodes) == len(call.arguments) else None
        codes = [
            self.argument(node, name, i == function_at or self.is_function_setting(key, node))
            for i, (key, node) in enumerate(zip(keys, nodes, strict=True))
        ]
        keywords = [key and self.keyword(key, call, is_library) for key in keys]
        keeps_order = name in vocabulary.NAMING or (not is_library and self.takes_dots(call))
        keeps_order = keeps_order or sum(map(self.has_effects, nodes)) > 1
        # A repeated name cannot be a keyword.
        places = {keyword or key: i for i, (key, keyword) in enumerate(zip(keys, keywords, strict=True))}
        is_positional = [not key or places[keywords[i] or key] != i for i, key in enumerate(keys)]
        last = max((i for i, each in enumerate(is_positional) if each), default=-1)
        leading = []
        trailing: list[str] = []
        for i, (key, keyword, code) in enumerate(zip(keys, keywords, codes, strict=True)):
            is_setting = is_library and key in vocabulary.NAMING_SETTINGS
            if is_positional[i] or (i < last and keeps_order and not is_setting):
                leading.append(called("named", repr(key), code).text if key else code)
            elif keyword:
                trailing.append(f"{keyword}={code}")
            elif trailing and trailing[-1].startswith("**"):
                trailing[-1] = f"{trailing[-1][:-1]}, {key!r}: {code}}}"
            else:
                trailing.append(f"**{{{key!r}: {code}}}")
        return leading + trailing

    def is_function_setting(self, key: str | None, node: Node) -> bool:
        """`family = binomial` names a function, unless the script has a variable of that name."""
        is_name = isinstance(node, Name) and not self.is_variable(node)
        return key == "FUN" or (key in vocabulary.FUNCTION_ARGUMENTS and is_name)

    def without_gaps(self, call: Apply, is_library: bool) -> tuple[list[str | None], list[Node]]:
        """After the empty argument of `matrix(x, , 2)`, the others go by name."""
        keys = list(call.names)
        unnamed = [i for i, key in enumerate(keys) if key is None]
        gaps = [i for i in unnamed if call.arguments[i] is EMPTY]
        if gaps:
            free = (
                [each for each in vocabulary.parameters(callee(call)) if each not in keys]
                if is_library
                else []
            )
            if len(free) < len(unnamed):
                raise Untranslatable("an argument is empty")
            for i, parameter in zip(unnamed, free, strict=False):
                keys[i] = parameter if i > gaps[0] else None
        kept = [i for i, node in enumerate(call.arguments) if node is not EMPTY]
        return [keys[i] for i in kept], [call.arguments[i] for i in kept]

    def argument(self, node: Node, function: str, is_function: bool) -> str:
        """`function` is the name of rstep.r's function that takes the argument, if it is one of those."""
        keeps = function in KEEPING
        match node:
            case Name(name="...") if self.position.scope.owner("..."):
                return "*dots"
            case Name(name=name) if is_function and self.names_function(name):
                return self.function_called(name).text
            case Name(name=name) if (
                not keeps and "attach" in self.program.called and vocabulary.is_function(name)
            ):
                return self.variable(name)
            case Quoted() if not keeps:
                return self.quoted(node).text
            case Function():
                return self.function_value(node, is_callback=is_function or not keeps).text
            case Member(operator="$") if function == "is.null":
                return called("member", self.expression(node.owner), repr(node.name)).text
        return self.expression(node).text

    def names_function(self, name: str) -> bool:
        """Whether a name in the place of a function is rstep's, and not a variable that holds one."""
        owner = self.position.scope.owner(name)
        return (
            vocabulary.is_function(name)
            and (owner is None or name not in owner.parameters)
            and name not in self.program.aliases
        )

    def keyword(self, key: str, call: Apply, is_library: bool) -> str | None:
        """The Python keyword for an argument's name, unless that would change a name in the result."""
        spelled = identifier(key)
        if spelled.rstrip("_") != key.replace(".", "_").rstrip("_") or key.startswith(".."):
            return None
        if self.is_labelled and "_" in key and callee(call) in vocabulary.NAMING:
            self.program.names.table.setdefault(key, key)
        if is_library:
            is_kept = callee(call) in vocabulary.NAMING and key not in vocabulary.NAMING_SETTINGS
            return None if is_kept and spelled != key else spelled
        for function in self.program.defined.get(callee(call), ()):
            if key in function.parameters:
                return self.program.names.variable(key)
        return None if spelled != key and self.takes_dots(call) else spelled

    def takes_dots(self, call: Apply) -> bool:
        functions = self.program.defined.get(callee(call))
        return functions is None or any("..." in each.parameters for each in functions)

    def has_effects(self, node: Node) -> bool:
        names = (callee(each) for each in walk(node, into_functions=False))
        return any(name in self.program.defined or vocabulary.has_effects(name) for name in names if name)
