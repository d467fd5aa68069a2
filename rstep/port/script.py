"""R scripts as Python."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from rstep.language.script import parse_script
from rstep.language.statements import Block, Line
from rstep.port import vocabulary
from rstep.port.code import comment
from rstep.port.context import Problem, Program, Session
from rstep.port.data_sets import DataSets
from rstep.port.definitions import Writer
from rstep.port.forms import Forms
from rstep.port.layout import formatted

IMPORT = "from rstep.r import *"


class Chunk(NamedTuple):
    """A piece of R, and the line of its file where it starts."""

    source: str
    first_line: int = 1


class Translation(NamedTuple):
    """The unformatted Python of each chunk, and the table of R's spellings that they need."""

    chunks: list[str]
    names: dict[str, str]
    draws: bool
    problems: list[Problem]


@dataclass(frozen=True)
class Ported:
    """The result of a port, and the statements that stayed as comments."""

    text: str
    problems: list[Problem]


def port(source: str) -> Ported:
    """Translates an R script into Python that runs on `rstep.r`. Nothing is run.

    >>> print(port("e <- c(1, 4, 9)\\ne[-1] - e[-3]").text)
    from rstep.r import *
    <BLANKLINE>
    e = c(1, 4, 9)
    print(e[-1] - e[-3])
    <BLANKLINE>
    """
    translation = translate([Chunk(source)], Session())
    return Ported(script_text(translation, translation.chunks[0]), translation.problems)


def script_text(translation: Translation, body: str) -> str:
    lines = header(translation.names)
    if translation.draws:
        lines += ["", "keep_plots()"]
    return formatted("\n".join([*lines, "", body]))


def header(names: dict[str, str]) -> list[str]:
    if not names:
        return [IMPORT]
    return [IMPORT, "", "# R's spelling, for printed calls and labels.", f"R_NAMES = {names!r}"]


def translate(chunks: Sequence[Chunk], session: Session) -> Translation:
    """The chunks run one after another, on the variables of `session`."""
    scripts = [parse_script(*chunk) for chunk in chunks]
    rewrite = Forms(scripts, session.functions, session.packages)
    data_sets = DataSets(scripts, session.variables | session.functions, rewrite.shipped)
    explicit = []
    for script in scripts:
        lines: list[Line] = []
        for line in script.lines:
            lines += data_sets.with_loading(replace(line, node=rewrite(line.node)), rewrite.packages)
        explicit.append(replace(script, lines=lines))
    program = Program([*explicit], session, rewrite.shadowed)
    writer = Writer(program)
    texts = [
        _written(writer, script, chunk.first_line) for script, chunk in zip(explicit, chunks, strict=True)
    ]
    draws = any(name in vocabulary.DRAWING or vocabulary.draws(name) for name in program.called if name)
    return Translation(texts, program.names.table, draws, writer.problems)


def _written(writer: Writer, script: Block, first_line: int) -> str:
    writer.first_line = first_line
    lines = []
    for line in script.lines:
        writer.program.reach(line.node)
        python = writer.line(line, writer.printed)
        if _is_too_deep("\n".join(python)):
            python = [
                *map(comment, line.above),
                *writer.refusal(line.node, "this is nested too deeply for Python"),
            ]
        lines += python
    return "\n".join([*lines, *map(comment, script.below)]).strip("\n")


def _is_too_deep(python: str) -> bool:
    """Python limits its brackets and indents, and the length of a chain of operators."""
    try:
        compile(python, "<ported>", "exec")
    except (RecursionError, MemoryError):
        return True
    except SyntaxError as error:
        if "too many" not in error.msg:
            raise
        return True
    return False
