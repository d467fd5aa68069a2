"""An R expression as a Python expression."""

import math
import re
from abc import ABC, abstractmethod
from dataclasses import replace

from rstep.base.values import Frame
from rstep.language.deparse import one_line
from rstep.language.names import identifier
from rstep.language.statements import Assign, Block, For, Function, If, Jump, Switch, While, walk
from rstep.language.syntax import EMPTY, Apply, Chain, Constant, Group, Member, Name, Node, Unary
from rstep.port import constants, vocabulary
from rstep.port.code import AND, ATOM, LAMBDA, NOT, OPERATORS, OR, SIGN, TERNARY, Code, binary, called
from rstep.port.context import Position, Program
from rstep.port.nodes import (
    Helper,
    Lazy,
    Quoted,
    Refused,
    Remark,
    Untranslatable,
    callee,
    helper_call,
    ungrouped,
)

NEVER_NA = vocabulary.words(
    "missing exists identical inherits isTRUE isFALSE anyNA nzchar require file.exists"
)
COUNTS = ("length", "nrow", "ncol", "NROW", "NCOL", "nlevels")
DOTS_ITEM = re.compile(r"\.\.([1-9][0-9]{0,3})")


class Expressions(ABC):
    """Operators, names and subscripts. Calls and statements are left to the classes that extend this one."""

    program: Program
    position: Position
    # Whether the expression is inside a call that may print its arguments' spelling.
    is_labelled = False

    @abstractmethod
    def call(self, call: Apply) -> Code: ...

    @abstractmethod
    def function_value(self, function: Function, is_callback: bool = False) -> Code: ...

    @abstractmethod
    def function_called(self, name: str) -> Code: ...

    def expression(self, node: Node) -> Code:
        match node:
            case Constant():
                return self.constant(node)
            case Name():
                return self.name(node.name)
            case Helper():
                return Code(identifier(node.name))
            case Group():
                return Code(self.expression(node.inner).at(ATOM))
            case Unary():
                return self.unary(node)
            case Chain(operators=["&&" | "&" | "||" | "|", *_]) if {"&&", "||"} & set(node.operators):
                return self.short_circuit(node)
            case Chain():
                return self.chain(node)
            case Member():
                return self.member(node)
            case Apply(bracket="("):
                return self.call(node)
            case Apply() if node.target is EMPTY:
                return Code(f"[{', '.join(self.expression(each).text for each in node.arguments)}]")
            case Apply():
                whole = self.as_value(node.target).at(ATOM)
                if whole != "None" and self.may_be_null(node.target):
                    whole = called("or_null", whole).text
                return Code(whole if whole == "None" else f"{whole}[{self.subscripts(node)}]")
            case Quoted(is_formula=True):
                return called("as_formula", self.quoted(node))
            case Quoted():
                return self.quoted(node)
            case Function():
                return self.function_value(node)
            case Block(lines=[only]) if is_simple(node):
                return self.expression(only.node)
            case Block(lines=[]):
                return Code("None")
            case If() if is_simple(node):
                then = self.expression(node.then).at(OR)
                otherwise = self.expression(node.otherwise).at(TERNARY) if node.otherwise else "None"
                return Code(f"{then} if {self.condition(node.condition).at(OR)} else {otherwise}", TERNARY)
            case Remark():
                return Code("True")
            case Refused():
                raise Untranslatable(node.reason)
            case Jump():
                raise Untranslatable(f"{node.word} cannot stand inside an expression")
        return called(self.function_value(Lazy({}, node, shares=True, place=node.place)).at(ATOM))

    def constant(self, node: Constant, is_position: bool = False) -> Code:
        value = node.value
        if node is EMPTY:
            raise Untranslatable("an argument is empty")
        if not isinstance(value, float):
            return Code(repr(value))
        if not math.isfinite(value):
            return Code("Inf" if math.isinf(value) else node.text)
        if node.text.endswith("L") and value.is_integer() and value < 2**31:
            return Code(str(int(value))) if is_position else called("as_integer", str(int(value)))
        if node.text.endswith("L"):
            return called("c", repr(value))
        written = constants.spelling(node)
        (plain,) = constants.literal(node).values()
        keeps_spelling = isinstance(plain, float) and set(written) & set(".eE") and "x" not in written.lower()
        return Code(written if keeps_spelling else repr(plain))

    def name(self, name: str) -> Code:
        """A name whose value is wanted."""
        scope = self.position.scope
        owner = scope.owner(name)
        if name == "..." or DOTS_ITEM.fullmatch(name):
            if scope.owner("...") is None or name == "...":
                raise Untranslatable(f"{name} can only be an argument, inside a function that takes ...")
            return called("dots_item", "dots", name[2:])
        if self.is_still_rsteps(name):
            owner = None
        if owner is None and vocabulary.is_constant(name):
            return Code(identifier(name))
        if owner is None and vocabulary.is_function(name) and not scope.has_columns:
            # A loaded or attached variable may have the name of a function.
            is_data = self.program.has_unseen_variables and name in self.program.operands
            if is_data and "attach" in self.program.called:
                return Code(self.variable(name))
            if is_data or "attach" in self.program.called:
                return called("get", repr(name))
            return self.function_called(name)
        return Code(self.variable(name))

    def may_be_null(self, node: Node) -> bool:
        return self.program.nulls.may_be(node, self.position.scope)

    def as_they_stand(self, nodes: list[Node]) -> list[Node]:
        """Operands or arguments, with a copy of each variable that a later one may edit."""
        kept = []
        changed: set[str] = set()
        for node in reversed(nodes):
            is_edited = isinstance(node, Name) and node.name in changed and node.name in self.program.edited
            kept.append(helper_call("copy", [node]) if is_edited else node)
            changed |= self.program.changed_by(node)
        return kept[::-1]

    def is_still_rsteps(self, name: str) -> bool:
        """Whether this is rstep's function, which the script only assigns in a later statement."""
        return self.position.is_top and name in self.program.assigned_later and vocabulary.is_function(name)

    def variable(self, name: str) -> str:
        owner = self.position.scope.owner(name)
        names = self.program.names
        spelled = (
            names.function(name) if owner is not None and name in owner.functions else names.variable(name)
        )
        if self.is_labelled:
            names.show(spelled, name)
        return spelled

    def as_value(self, node: Node) -> Code:
        """The expression, sure to be R's value and not a Python constant."""
        code = self.expression(node)
        return valued(code, node) if set(self.program.constants.possible(node)) - {"None"} else code

    def unary(self, node: Unary) -> Code:
        operand = self.expression(node.operand)
        if constants.negated(node.operator, self.program.constants.possible(node.operand)) is None:
            operand = valued(operand, node.operand)
        return Code(node.operator.replace("!", "~") + operand.at(SIGN), SIGN)

    def chain(self, node: Chain) -> Code:
        node = replace(node, operands=self.as_they_stand(node.operands))
        first = node.operands[0]
        is_range = node.operators[0] == ":"
        code = self.bound(first) if is_range else self.expression(first)
        left = self.program.constants.possible(first)
        for count, (sign, operand) in enumerate(zip(node.operators, node.operands[1:], strict=True)):
            result = constants.combined(left, sign, self.program.constants.possible(operand))
            if sign in OPERATORS:
                # Python's own == would answer for None and a constant.
                is_test = sign in ("==", "!=")
                beside_null = (result is None and "None" in left) or (is_test and self.may_be_null(first))
                right = self.as_value(operand) if beside_null else self.expression(operand)
                needs_value = result is None or (is_test and bool(left) and self.may_be_null(operand))
                if needs_value and set(left) != {"None"}:
                    code = valued(code, node if count else first)
                code = binary(code, sign, right)
            elif sign == ":":
                code = called("seq", code, self.bound(operand))
            else:
                code = called(self.infix(sign), code, self.expression(operand))
            left = result or {}
        return code

    def bound(self, node: Node) -> Code:
        """An end of a range, or a subscript. There `1L` and `1` are alike."""
        if isinstance(node, Constant):
            return self.constant(node, is_position=True)
        return self.expression(ungrouped(node))

    def infix(self, sign: str) -> str:
        is_own = self.position.scope.owner(sign) is not None
        if not is_own and vocabulary.offered(vocabulary.INFIX.get(sign, "")):
            return vocabulary.INFIX[sign]
        return self.function_called(sign).text

    def short_circuit(self, node: Chain) -> Code:
        """`a && b` where its value is kept, or where `a` may be NA: Python's `and` would stop at an NA."""
        code = (
            self.as_value(node.operands[0])
            if len(node.operators[0]) == 1
            else self.expression(node.operands[0])
        )
        for sign, operand in zip(node.operators, node.operands[1:], strict=True):
            if len(sign) == 1:
                code = binary(code, sign, self.expression(operand))
            else:
                later = self.function_value(Lazy({}, operand, shares=True, place=operand.place))
                code = called("both" if sign == "&&" else "either", code, later)
        return code

    def condition(self, node: Node) -> Code:
        """The test of an `if` or a `while`."""
        match node := ungrouped(node):
            case Unary(operator="!"):
                return Code(f"not {self.condition(node.operand).at(NOT)}", NOT)
            case Chain() if set(node.operators) in ({"&&"}, {"||"}) and all(
                map(self.is_never_na, node.operands[:-1])
            ):
                word, level = (" and ", AND) if node.operators[0] == "&&" else (" or ", OR)
                return Code(word.join(self.condition(each).at(level + 1) for each in node.operands), level)
        possible = self.program.constants.possible(node).values()
        return (
            self.as_value(node) if any(isinstance(each, str) for each in possible) else self.expression(node)
        )

    def is_never_na(self, node: Node) -> bool:
        match node := ungrouped(node):
            case Constant():
                return node.value == node.value
            case Unary():
                return self.is_never_na(node.operand)
            case Chain(operators=["&&" | "||" | "<" | "<=" | ">" | ">=" | "==" | "!=", *_]):
                return all(map(self.is_never_na, node.operands))
        name = callee(node)
        return name not in self.program.defined and (
            name in NEVER_NA or name in COUNTS or name.startswith("is.")
        )

    def member(self, node: Member, may_be_absent: bool = False) -> Code:
        if node.operator != "$":
            raise Untranslatable("S4 objects and their @ are not translated")
        owner = self.as_value(node.owner).at(ATOM)
        if self.program.members.has_twin(node.name):
            may_be_absent = True
        if self.may_be_null(node.owner) or (not may_be_absent and self.program.members.may_lack(node)):
            return called("member", owner, repr(node.name))
        if not may_be_absent:
            self.program.members.note_read(node)
        if may_be_absent or not self.is_attribute(node.name):
            return Code(f"{owner}[[{node.name!r}]]")
        if self.is_labelled and "_" in node.name:
            self.program.names.table.setdefault(node.name, node.name)
        return Code(f"{owner}.{identifier(node.name)}")

    def is_attribute(self, name: str) -> bool:
        """Whether `x$name` can be written `x.name`."""
        is_spellable = name.isascii() and name.replace(".", "_").isidentifier() and name[0] not in "._"
        return (
            is_spellable and not self.program.members.has_twin(name) and not hasattr(Frame, identifier(name))
        )

    def subscripts(self, node: Apply) -> str:
        """What stands between the brackets of `x[...]` or `x[[...]]`."""
        texts = []
        settings = []
        for name, argument in zip(node.names, node.arguments, strict=True):
            if name == "drop":
                truth = list(self.program.constants.possible(argument).values())
                if not isinstance(argument, Constant | Name) or len(truth) != 1 or self.is_variable(argument):
                    raise Untranslatable("drop= in a subscript must be TRUE or FALSE")
                settings.append("DROP" if truth[0] else "NO_DROP")
            elif name == "exact" or (isinstance(argument, Name) and argument.name == "..."):
                raise Untranslatable("this form of subscript is not translated")
            else:
                texts.append(self.subscript(argument, node.bracket == "["))
        if node.bracket == "[":
            return ", ".join([*(texts or [":"]), *settings])
        if not texts or ":" in texts:
            raise Untranslatable("[[ ]] needs a subscript")
        return f"[{texts[0]}]" if len(texts) == 1 else f"[({', '.join(texts)})]"

    def subscript(self, node: Node, takes_slices: bool) -> str:
        if node is EMPTY:
            return ":"
        match node:
            case Chain(operators=[":"], operands=[first, last]) if takes_slices:
                # To Python, a slice that ends in None has no end.
                if not any(map(self.program.constants.may_be_null, node.operands)):
                    return f"{self.bound(first).at(OR)}:{self.bound(last).at(OR)}"
        return self.bound(node).at(LAMBDA)

    def is_variable(self, node: Node) -> bool:
        return isinstance(node, Name) and self.position.scope.owner(node.name) is not None

    def keep_for_quotes(self, name: str) -> None:
        """Python's closures hold only the variables that the code names, so one in quotes is declared."""
        spelled = self.variable(name)
        self.program.names.show(spelled, name)
        owner = self.position.scope.owner(name)
        if owner is not None and owner.parent is not None and owner is not self.position.scope:
            self.position.declarations[spelled] = "nonlocal"
            if name not in owner.parameters:
                owner.assigned_inside.add(spelled)

    def quoted(self, node: Quoted) -> Code:
        for each in walk(node.inner):
            is_piped = isinstance(each, Chain) and bool({"|>", "%>%"} & set(each.operators))
            is_block = isinstance(each, Block) and (node.is_formula or len(each.lines) != 1)
            if is_piped or is_block or isinstance(each, Assign | For | While | Jump):
                raise Untranslatable(
                    "a formula, a label or a quoted argument cannot hold a pipe, braces or a statement"
                )
            if isinstance(each, Function) and ("..." in each.parameters or any(each.parameters.values())):
                raise Untranslatable("a function inside a formula cannot have defaults or ...")
            if isinstance(each, Name) and self.is_variable(each):
                self.keep_for_quotes(each.name)
        return Code(repr(one_line(node.inner)))


def valued(code: Code, node: Node) -> Code:
    """`code` as R's value. A number is its own `c()`, while a variable may hold a matrix at other times."""
    is_constant = all(isinstance(each, Constant | Unary | Chain | Group) for each in walk(node))
    return called("c" if is_constant else "as_value", code)


def is_simple(node: Node) -> bool:
    """Whether the node can be one Python expression without a `def` of its own."""
    for each in walk(node):
        match each:
            case Assign() | For() | While() | Jump() | Switch():
                return False
            case Block() if len(each.lines) > 1 or has_comments(each):
                return False
            case Apply(target=Name(name="return")):
                return False
    return True


def has_comments(block: Block) -> bool:
    return any(block.below) or any(any(line.above) or line.beside for line in block.lines)
