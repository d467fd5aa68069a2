"""R finds a package's data set by its bare name. The Python gets a line that loads it before its first use."""

from dataclasses import replace

from rstep.io.shipped import GROUPS
from rstep.language.statements import Assign, Block, Function, Line, walk
from rstep.language.syntax import Apply, Constant, Member, Name, Node
from rstep.port import vocabulary
from rstep.port.explicit import function_position, search_path
from rstep.port.nodes import FALSE, Lazy, Quoted, callee, helper_call, root_name, text
from rstep.port.scopes import Reads, assignments

# Their first argument is a whole table.
ON_TABLES = vocabulary.words(
    """attach head tail dim names nrow ncol colnames rownames row.names str with within subset transform na.omit pairs
    summary cor boot cv.glm as.matrix merge apply"""
)


class DataSets:
    """Follows the top-level statements in order."""

    def __init__(self, scripts: list[Block], variables: set[str], shipped: set[str]) -> None:
        self.shipped = shipped
        self.reads = Reads(variables)
        self.assigned_somewhere = {name for script in scripts for name, _ in assignments(script)}
        self.assigned_somewhere |= {
            node.target.name
            for script in scripts
            for node in walk(script)
            if isinstance(node, Assign) and node.operator == "<<-" and isinstance(node.target, Name)
        }
        self.loaded_files: set[str] = set()
        self.has_unseen_variables = False

    def with_loading(self, line: Line, packages: list[str]) -> list[Line]:
        """The statement, after those that load the data sets that it is the first to use."""
        nodes = list(walk(line.node))
        quoted = [each for node in nodes if isinstance(node, Quoted) for each in walk(node.inner)]
        tables = {name for node in [*nodes, *quoted] for name in tables_in(node)}
        wanted = self.free_names(nodes, quoted, tables)
        doubtful = self.only_in_unknown_calls(nodes) - self.shipped
        wanted = [name for name in wanted if name not in doubtful]
        # The script's own functions may take tables too.
        calls = [
            node for node in nodes if isinstance(node, Apply) and callee(node) in self.assigned_somewhere
        ]
        tables |= {
            each.name
            for call in calls
            for each in call.arguments
            if isinstance(each, Name) and not vocabulary.is_function(each.name)
        }
        loading = []
        for name in dict.fromkeys(wanted):
            where = search_path(packages, name)
            if not self.is_data_set(name, name in tables, bool(where)):
                continue
            function = getattr(line.node, "value", None)
            if isinstance(function, Function) and name not in self.shipped:
                # A package's data may have to be fetched, so that waits until the function is called.
                body = function.body if isinstance(function.body, Block) else Block([Line(function.body)])
                function.body = replace(body, lines=[Line(_unless_defined(name, where)), *body.lines])
            else:
                self.reads.assign(name)
                loading.append(Line(self.loader(name, where)))
        for node in nodes:
            self.note(node)
        if not loading:
            return [line]
        loading[0].above = line.above
        return [*loading, Line(line.node, [], line.beside)]

    def free_names(self, nodes: list[Node], quoted: list[Node], tables: set[str]) -> list[str]:
        """The names that a statement reads before the script assigns them, except those that are likely columns."""
        masked = [each for node in nodes if isinstance(node, Lazy) and node.masked for each in walk(node)]
        owners = [node for node in [*masked, *quoted] if isinstance(node, Member)]
        frames = (tables & self.shipped) | {name for node in owners for name in tables_in(node)}
        local = {name for node in nodes if isinstance(node, Function) for name in node.parameters}
        local |= {root_name(node.target) or "" for node in nodes if isinstance(node, Assign)}
        found = [
            read.name
            for read in self.reads.of(nodes[0])
            if read.surely or read.name not in self.assigned_somewhere
            if not read.in_mask or (read.name in frames and read.name not in local)
        ]
        picked_from = {
            each.target.name
            for each in quoted
            if isinstance(each, Apply) and each.bracket != "(" and isinstance(each.target, Name)
        }
        for name in (each.name for each in quoted if isinstance(each, Name) and each.name not in local):
            # Without a table in sight, a formula's names may be whole data sets.
            is_whole = not tables or name in picked_from
            is_alone = is_whole and name in self.shipped and name not in self.assigned_somewhere
            if name not in self.reads.maybe and (name in frames or is_alone or name in GROUPS["state"]):
                found.append(name)
        return found

    def only_in_unknown_calls(self, nodes: list[Node]) -> set[str]:
        """The names that only untranslated calls use. They may be columns, and loading one would hide the cause."""
        parameters = {name for node in nodes if isinstance(node, Function) for name in node.parameters}
        own = self.assigned_somewhere | self.reads.maybe | parameters | {"", "return"}
        inside: set[int] = set()
        for node in nodes:
            is_outermost = (
                isinstance(node, Apply) and isinstance(node.target, Name) and id(node) not in inside
            )
            if is_outermost and callee(node) not in own and not vocabulary.is_function(callee(node)):
                inside.update(map(id, walk(node)))
        names = [each for each in nodes if isinstance(each, Name)]
        return {each.name for each in names} - {each.name for each in names if id(each) not in inside}

    def note(self, node: Node) -> None:
        name = callee(node)
        self.has_unseen_variables |= name in ("attach", "load", "data", "assign", "source")
        if isinstance(node, Apply) and name in ("load", "data"):
            self.loaded_files |= {str(each.value) for each in node.arguments if isinstance(each, Constant)}

    def is_data_set(self, name: str, is_table: bool, has_packages: bool) -> bool:
        if (
            name.startswith("..")
            or vocabulary.is_constant(name)
            or any(name in each for each in self.loaded_files)
        ):
            return False
        if name in self.shipped:
            return True
        if vocabulary.is_function(name) or self.has_unseen_variables:
            return has_packages and is_table
        return has_packages

    def loader(self, name: str, where: dict[str, Node]) -> Node:
        if self.has_unseen_variables:
            return _unless_defined(name, where)
        return Assign(Name(name), helper_call("dataset", [text(name)], None, **where))


def _unless_defined(name: str, where: dict[str, Node]) -> Node:
    return helper_call("data", [text(name)], None, **where, overwrite=FALSE)


def tables_in(node: Node) -> list[str]:
    """The names that `node` uses as whole tables."""
    found: list[Node] = []
    match node:
        case Member():
            found = [node.owner]
        case Apply(bracket="[", arguments=[_, _, *_]):
            found = [node.target]
        case Apply(bracket="("):
            has_formula = any(isinstance(each, Quoted) and each.is_formula for each in node.arguments)
            function_at = function_position(node)
            for i, (key, argument) in enumerate(zip(node.names, node.arguments, strict=True)):
                is_first = i == 0 and callee(node) in ON_TABLES
                if key in ("data", "newdata") or (
                    key is None and i != function_at and (has_formula or is_first)
                ):
                    found.append(argument)
    return [each.name for each in found if isinstance(each, Name)]
