"""Write an estimator as Python source, so that the code shown is the code that was measured.

A user's text (column names) enters only through `repr`, and the source is never run here.
"""

import ast
import inspect
import sys
import textwrap
from collections import defaultdict
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from ranking.catalogue import standalone
from ranking.tables.table import Layout

_WIDTH = 92
_INDENT = "    "


def snippet(pipeline: Pipeline, layout: Layout | None, title: str) -> str:
    """Imports, the parts that scikit-learn lacks, `model = …`, and the fit if the file is known."""
    writer = _Writer()
    writer.modules.add("import pandas as pd")
    lines = [f"{name}_step = {writer.expression(step, 0)}" for name, step in pipeline.steps]
    steps = ", ".join(f"({name!r}, {name}_step)" for name, _ in pipeline.steps)
    lines.append(f"model = {writer.name(Pipeline)}([{steps}])\n\n{_usage(layout)}")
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
    """Turns objects into expressions, and collects the imports and definitions they need."""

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
        inner = depth + 1
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if value is None or isinstance(value, str | int | float):
            return repr(value)
        if isinstance(value, list):
            return _bracket("[", [self.expression(v, inner) for v in value], "]", depth)
        if isinstance(value, tuple):
            closing = ",)" if len(value) == 1 else ")"
            return _bracket("(", [self.expression(v, inner) for v in value], closing, depth)
        if isinstance(value, dict):
            items = [f"{key!r}: {self.expression(v, inner)}" for key, v in value.items()]
            return _bracket("{", items, "}", depth)
        if inspect.isfunction(value):
            return self.name(value)
        if isinstance(value, Pipeline):
            steps = [self.expression(step, inner) for _, step in value.steps]
            return _bracket(f"{self.name(make_pipeline)}(", steps, ")", depth)
        required, defaults = _signature(value.__class__)
        arguments = [self.expression(getattr(value, name), inner) for name in required]
        for name, default in defaults.items():
            if not _is_default(given := getattr(value, name, default), default):
                arguments.append(f"{name}={self.expression(given, inner)}")
        arguments += [f"{name}={given!r}" for name, given in getattr(value, "kwargs", {}).items()]
        return _bracket(f"{self.name(type(value))}(", arguments, ")", depth)

    def name(self, thing: Any) -> str:
        if thing.__module__ != standalone.__name__:
            self.names[_public_module(thing)].add(thing.__name__)
        elif thing.__name__ not in self.definitions:
            self.definitions[thing.__name__], used = _STANDALONE[thing.__name__]
            for name in used:
                needed = getattr(standalone, name)
                if isinstance(needed, ModuleType):
                    self.modules.add(f"import {needed.__name__} as {name}")
                else:
                    self.name(needed)
        return str(thing.__name__)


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


@cache
def _signature(kind: Any) -> tuple[list[str], dict[str, Any]]:
    """A constructor's required arguments, and its optional ones with their defaults."""
    if kind.__module__.startswith("xgboost"):  # its constructors take **kwargs
        return [], kind().get_params()
    parameters = inspect.signature(kind).parameters.values()
    return (
        [p.name for p in parameters if p.default is p.empty],
        {p.name: p.default for p in parameters if p.default is not p.empty},
    )


def _is_default(value: Any, default: Any) -> bool:
    # By text, since NaN is a common default and equals nothing.
    return isinstance(value, type(default)) and repr(value) == repr(default)


def _public_module(thing: Any) -> str:
    """The shortest module path from which `thing` can be imported."""
    parts = thing.__module__.split(".")
    paths = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
    public = (path for path in paths if path != "sklearn")
    return next(p for p in public if getattr(sys.modules[p], thing.__name__, None) is thing)


def _standalone_definitions() -> dict[str, tuple[str, list[str]]]:
    """Each definition's source, and the module's other names that it uses."""
    source, found = inspect.getsource(standalone), {}
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
            text = "\n".join(source.splitlines()[node.lineno - 1 : node.end_lineno])
            found[node.name] = text, sorted(names & vars(standalone).keys())
    return found


# Read on import, since Python 3.11's `ast.parse` is not safe on a web server's threads.
_STANDALONE = _standalone_definitions()
