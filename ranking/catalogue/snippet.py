"""Write a recipe as Python source, so that the code shown is the code that was measured.

A user's text (column names) enters only through `repr`, and the source is never run here.
"""

import ast
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ranking.catalogue.libraries import STANDALONE, pipeline
from ranking.catalogue.recipe import Name, Recipe
from ranking.tables.table import Layout

_WIDTH = 92
_INDENT = "    "


def snippet(steps: Sequence[tuple[str, Recipe]], layout: Layout | None, title: str) -> str:
    """Imports, the parts that scikit-learn lacks, `model = …`, and the fit if the file is known."""
    writer = _Writer()
    writer.modules.add("import pandas as pd")
    lines = [f"{name}_step = {writer.expression(step, 0)}" for name, step in steps]
    listed = ", ".join(f"({name!r}, {name}_step)" for name, _ in steps)
    lines.append(f"model = {writer.name(pipeline.Pipeline)}([{listed}])\n\n{_usage(layout)}")
    comment = textwrap.fill(title, _WIDTH, initial_indent="# ", subsequent_indent="# ")
    head = f"{comment}\n{writer.imports()}"
    return "\n\n\n".join([head, *writer.definitions.values(), "\n".join(lines)])


def _usage(layout: Layout | None) -> str:
    if layout is None:
        return "# With your features in the DataFrame X, and the target in y:\n# model.fit(X, y)\n"
    target = repr(layout.target)
    fit = [f"frame = frame.dropna(subset=[{target}])"]
    fit.append(f"model.fit(frame.drop(columns=[{target}]), frame[{target}])")
    if not layout.loader:
        return "".join(f"# {line}\n" for line in ["With your table in `frame`:", *fit])
    return "\n".join([layout.loader.strip(), *fit]) + "\n"


class _Writer:
    """Turns recipes into expressions, and collects the imports and definitions they need."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self.names: dict[str, set[str]] = defaultdict(set)
        self.definitions: dict[str, str] = {}

    def imports(self) -> str:
        lines = sorted(self.modules)
        for module, names in sorted(self.names.items()):
            listed = ", ".join(sorted(names))
            if len(module) + len(listed) > _WIDTH - 13:
                listed = _bracket("(", sorted(names), ")", 0, force=True)
            lines.append(f"from {module} import {listed}")
        return "\n".join(lines)

    def expression(self, value: Any, depth: int) -> str:
        def inner(part: Any) -> str:
            return self.expression(part, depth + 1)

        match value:
            case Recipe(maker, arguments, keywords):
                named = [f"{name}={inner(given)}" for name, given in keywords.items()]
                items = [*map(inner, arguments), *named]
                return _bracket(f"{self.name(maker)}(", items, ")", depth)
            case Name():
                return self.name(value)
            case list():
                return _bracket("[", list(map(inner, value)), "]", depth)
            case tuple():
                closing = ",)" if len(value) == 1 else ")"
                return _bracket("(", list(map(inner, value)), closing, depth)
            case dict():
                items = [f"{key!r}: {inner(entry)}" for key, entry in value.items()]
                return _bracket("{", items, "}", depth)
        return repr(value)

    def name(self, wanted: Name) -> str:
        if wanted.module != STANDALONE:
            self.names[wanted.module].add(wanted.name)
        elif wanted.name not in self.definitions:
            definition = _DEFINITIONS[wanted.name]
            self.definitions[wanted.name] = definition.source
            self.modules.update(definition.modules)
            for needed in definition.names:
                self.name(needed)
        return wanted.name


def _bracket(opening: str, items: list[str], closing: str, depth: int, force: bool = False) -> str:
    line = f"{opening}{', '.join(items)}{closing}"
    if not force and "\n" not in line and len(line) + len(_INDENT) * (depth + 3) <= _WIDTH:
        return line
    lines: list[str] = []
    packed = all(item[0] in "'\"0123456789" and "\n" not in item for item in items)
    for item in items:
        if packed and lines and len(lines[-1]) + len(item) < _WIDTH - 2:
            lines[-1] += f" {item},"
        else:
            lines.append(f"{_INDENT * (depth + 1)}{item},")
    return "\n".join([opening, *lines, _INDENT * depth + closing.lstrip(",")])


@dataclass(frozen=True)
class _Definition:
    """A function or class of `standalone`, with the imports that it needs."""

    source: str
    modules: list[str]
    names: list[Name]


def _standalone_definitions() -> dict[str, _Definition]:
    source = Path(__file__).with_name("standalone.py").read_text("utf-8")
    names: dict[str, Name] = {}
    modules, found = {}, {}
    for node in ast.parse(source).body:
        match node:
            case ast.Import(names=[alias]):
                modules[alias.asname or alias.name] = ast.unparse(node)
            case ast.ImportFrom(module=str(module)):
                names |= {alias.name: Name(module, alias.name) for alias in node.names}
            case ast.FunctionDef() | ast.ClassDef():
                used = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
                found[node.name] = _Definition(
                    "\n".join(source.splitlines()[node.lineno - 1 : node.end_lineno]),
                    [line for name, line in modules.items() if name in used],
                    [imported for name, imported in names.items() if name in used],
                )
    return found


# Read on import, since Python 3.11's `ast.parse` is not safe on a web server's threads.
_DEFINITIONS = _standalone_definitions()
