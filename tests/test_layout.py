"""Imports run one way."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "rstep"
LAYERS = ["display", "numerics", "data", "formula", "models", "inference", "selection", "plots"]


def imports():
    """Each module's folder, with a module that it imports."""
    for path in PACKAGE.rglob("*.py"):
        if path != PACKAGE / "__init__.py":
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                    yield from (
                        (path.relative_to(PACKAGE), (prefix + each.name).split(".")) for each in node.names
                    )


def height(folder):
    return LAYERS.index(folder) if folder in LAYERS else -1


def test_a_folder_imports_only_from_below():
    upward = [
        (path, name)
        for path, name in imports()
        if name[0] == "rstep" and height(name[1]) > height(path.parts[0])
    ]
    assert upward == []


def test_only_the_formula_folder_imports_patsy():
    assert {path.parts[0] for path, name in imports() if name[0] == "patsy"} == {"formula"}
