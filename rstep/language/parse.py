"""Text → syntax tree, by R's grammar. Python's spellings are read wherever R has no other meaning."""

import re
from typing import NamedTuple

from rstep.display.numbers import number_label
from rstep.errors import FormulaError, RStepError
from rstep.language.deparse import quote
from rstep.language.syntax import (
    EMPTY,
    Apply,
    Chain,
    Constant,
    Group,
    Member,
    Name,
    Node,
    Place,
    Unary,
    error_at,
    is_call,
)

MAX_CHARACTERS = 1_000_000
MAX_NESTING = 100

TOKEN = re.compile(
    r"""(?:\s+|\#[^\n]*)*+(?:
      (?P<number>0[xX][0-9a-fA-F]{1,13}L?|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?)
    | (?P<name>[\w.][\w.\u0300-\u036f\u0900-\u0e7f]*)
    | (?P<quoted>`(?:[^`\\]|\\.)++`)
    | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
    | (?P<operator>%[^%\s]{0,20}%|<?<-|->|\*\*|//|::|[<>=!]=|&&|\|\||[-+*/^:~<>!&|$%()\[\],=])
    | (?P<end>\Z)
    | (?P<unknown>.))""",
    re.VERBOSE | re.DOTALL,
)
ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r"}

TILDE, OR, AND, NOT, COMPARE, SUM, PRODUCT, SPECIAL, COLON, SIGN, POWER = range(1, 12)
PRECEDENCE = {"~": TILDE, "|": OR, "||": OR, "&": AND, "&&": AND, "+": SUM, "-": SUM, ":": COLON, "^": POWER}
PRECEDENCE |= dict.fromkeys(["<", ">", "<=", ">=", "==", "!="], COMPARE)
PRECEDENCE |= dict.fromkeys(["*", "/", "//", "%"], PRODUCT)
PREFIXES = {"~": TILDE, "!": NOT, "-": SIGN, "+": SIGN}
SYNONYMS = {"**": "^", "and": "&", "or": "|", "not": "!"}
KEYWORDS: dict[str, tuple[float | bool | None, str]] = {
    **dict.fromkeys(["TRUE", "True"], (True, "TRUE")),
    **dict.fromkeys(["FALSE", "False"], (False, "FALSE")),
    **dict.fromkeys(["NULL", "None"], (None, "NULL")),
    **{word: (float("nan"), word) for word in ("NA", "NaN", "NA_real_", "NA_integer_", "NA_character_")},
    "Inf": (float("inf"), "Inf"),
}
CLOSING = {"(": ")", "[": "]", "{": "}"}
HINTS = {
    **dict.fromkeys(["<-", "<<-", "->"], "nothing is assigned inside quotes; for a comparison, write x < -5"),
    "=": "write ~ or ==",
    "{": 'to fill in a Python variable, write f"..."',
    "in": "write %in% c(...)",
    "not": "for `x not in`, write !(x %in% c(...))",
    ":": "inside quotes, subscripts are R's, as in X[, 1]",
}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def parse(text: str) -> Node:
    """The tree of one R expression."""
    if len(text) > MAX_CHARACTERS:
        raise FormulaError(f"the formula has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    parser = Parser(text)
    node = parser.expression(0)
    if parser.token.kind != "end":
        raise parser.unexpected()
    return node


class Parser:
    """Precedence climbing. `token` is the next token, and `last_end` is where the previous one ended."""

    pattern = TOKEN
    subject = "formula"

    def __init__(self, text: str) -> None:
        self.text = text
        self.depth = 0
        self.last_end = 0
        self.token = self.token_at(0)

    def token_at(self, position: int) -> Token:
        match = self.pattern.match(self.text, position)
        assert match and match.lastgroup, "the pattern matches everywhere"
        kind = match.lastgroup
        return Token(kind, match[kind], match.start(kind), match.end())

    def advance(self) -> Token:
        token = self.token
        self.last_end = token.end
        self.token = self.token_at(token.end)
        return token

    def unquote(self, text: str) -> str:
        def unescape(match: re.Match[str]) -> str:
            code = match[1]
            return chr(int(code[1:], 16)) if len(code) > 1 else ESCAPED.get(code, code)

        return ESCAPE.sub(unescape, text[1:-1])

    def since(self, start: int) -> Place:
        return Place(self.text, start, self.last_end)

    def error(self, place: Place, message: str) -> RStepError:
        return error_at(place, message)

    def unexpected(self) -> RStepError:
        kind, text, start, end = self.token
        if text in HINTS and (text != ":" or "[" in self.text[:start]):
            message = f"{text!r} cannot stand here; {HINTS[text]}"
        elif kind == "end":
            message = "the formula ends where a name or a number is needed"
        elif kind == "unknown":
            message = "this quotation is never closed" if text in "`'\"" else f"{text!r} cannot stand here"
        elif kind != "operator":
            message = "an operator is missing before this; a name with spaces goes in `backticks`"
        else:
            message = f"{text!r} cannot stand here"
        return self.error(Place(self.text, start, end), message)

    def deeper(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            place = Place(self.text, self.token.start, self.token.end)
            raise self.error(
                place, f"the {self.subject} is nested too deeply; the limit is {MAX_NESTING} levels"
            )

    def binary_operator(self) -> tuple[str, int]:
        text = SYNONYMS.get(self.token.text, self.token.text)
        return text, PRECEDENCE.get(text, SPECIAL if text[:1] == "%" else 0)

    def expression(self, above: int) -> Node:
        """Reads on while the operators bind more tightly than `above`."""
        start = self.token.start
        depth = self.depth
        self.deeper()
        left = self.operand()
        operator, level = self.binary_operator()
        while level > above:
            operands = [left]
            operators = []
            chain_level = level
            while level == chain_level:
                self.advance()
                operators.append(operator)
                operands.append(self.expression(SIGN if level == POWER else level))
                operator, level = self.binary_operator()
            left = Chain(operands, operators, place=self.since(start))
            self.deeper()
        self.depth = depth
        return left

    def operand(self) -> Node:
        _, text, start, _ = self.token
        # A column may be called "not"; only before another operand is it Python's operator.
        if text == "not" and self.token_at(self.token.end).kind not in ("operator", "end"):
            text = "!"
        if text in PREFIXES:
            self.advance()
            return Unary(text, self.expression(PREFIXES[text]), place=self.since(start))
        node = self.atom()
        while (suffixed := self.suffix(node, start)) is not None:
            node = suffixed
            self.deeper()
        return node

    def atom(self) -> Node:
        kind, text, start, end = self.token
        if kind in ("end", "unknown") or (kind == "operator" and text not in ("(", "[")):
            raise self.unexpected()
        opening = self.advance()
        place = Place(self.text, start, end)
        if kind == "name" and text in ("if", "function") and self.token.text == "(":
            return self.control(opening)
        if kind == "name":
            return Constant(*KEYWORDS[text], place=place) if text in KEYWORDS else Name(text, place=place)
        if kind == "number":
            digits = text.removesuffix("L")
            value = float(int(digits, 16)) if digits[:2] in ("0x", "0X") else float(digits)
            return Constant(value, text if text != digits else number_label(value), place=place)
        if kind == "quoted":
            return Name(self.unquote(text), place=place)
        if kind == "string":
            return Constant(self.unquote(text), quote(self.unquote(text)), place=place)
        arguments, names = self.arguments(opening)
        if text == "[" or len(arguments) > 1:
            items = [argument for argument in arguments if argument is not EMPTY]
            return Apply(EMPTY, items, [None] * len(items), "[", place=self.since(start))
        if not arguments or any(names):
            raise self.error(self.since(start), "these parentheses need an expression inside")
        return Group(arguments[0], place=self.since(start))

    def control(self, keyword: Token) -> Node:
        """`if (a) b else c` and `function(u) b`, as calls whose last arguments are the branches or the body."""
        parts, names = self.arguments(self.advance())
        if keyword.text == "if":
            is_sound = len(parts) == 1 and parts[0] is not EMPTY
        else:
            is_sound = all(isinstance(each, Name) and each.name != "..." for each in parts)
        if any(names) or not is_sound:
            message = "write if (condition) a else b, or function(u) with plain names and no defaults"
            raise self.error(self.since(keyword.start), message)
        parts.append(self.expression(0))
        if keyword.text == "if" and self.token.text == "else":
            self.advance()
            parts.append(self.expression(0))
        return Apply(Name(keyword.text), parts, [None] * len(parts), place=self.since(keyword.start))

    def suffix(self, node: Node, start: int) -> Node | None:
        """`node` with the call, subscript or member that follows it, if any does."""
        token = self.token
        if token.text in ("(", "["):
            self.advance()
            doubled = token.text == "[" and self.token[1:3] == ("[", token.end)
            arguments, names = self.arguments(self.advance() if doubled else token)
            if doubled:
                self.close(token)
            bracket = "[[" if doubled else token.text
            return self.applied(Apply(node, arguments, names, bracket, place=self.since(start)))
        if token.text in ("$", "::"):
            self.advance()
            match self.atom():
                case Name(name=name) | Constant(value=str(name)):
                    return Member(node, token.text, name, place=self.since(start))
            raise self.error(self.since(token.start), f"a name must follow {token.text}")
        if token.kind == "name" and token.text[0] == "." and token.start == self.last_end:
            self.advance()
            return Member(node, ".", token.text[1:], place=self.since(start))
        return None

    def applied(self, call: Apply) -> Node:
        """patsy's `Q("a name")` is that name."""
        match call.arguments:
            case [Constant(value=str(name))] if is_call(call, "Q"):
                return Name(name, place=call.place)
        return call

    def arguments(self, opening: Token) -> tuple[list[Node], list[str | None]]:
        values: list[Node] = []
        names: list[str | None] = []
        more = self.token.text not in (")", "]")
        while more:
            name = None
            if self.token.kind in ("name", "quoted", "string") and self.token_at(self.token.end).text == "=":
                kind, name, *_ = self.advance()
                name = name if kind == "name" else self.unquote(name)
                self.advance()
            names.append(name)
            values.append(EMPTY if self.token.text in (",", ")", "]") else self.expression(0))
            if more := self.token.text == ",":
                self.advance()
        self.close(opening)
        return values, names

    def close(self, opening: Token) -> None:
        if self.token.kind == "end":
            raise self.error(Place(self.text, opening.start, opening.end), "this bracket is never closed")
        if self.token.text != CLOSING[opening.text]:
            raise self.unexpected()
        self.advance()
