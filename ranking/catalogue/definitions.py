"""The source of this package's own functions, classes and constants, to paste into snippets.

Modules are read and never imported, since most would import scikit-learn.
"""

import ast
import symtable
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ranking.catalogue.calls import Name

_ROOT = Path(__file__).parents[2]
_PARSING = threading.Lock()  # Python 3.11's `ast.parse` is not safe on a web server's threads


@dataclass(frozen=True)
class Statement:
    """At the top level of a module. An import that binds several names counts once for each."""

    binds: tuple[str, ...]
    source: str
    origin: Name | None = None  # of `from module import name`


def is_ours(name: Name) -> bool:
    return name.module.startswith("ranking.")


def parse(source: str) -> list[Any]:
    """Its top-level statements."""
    with _PARSING:
        return ast.parse(source).body


def statements_for(wanted: Iterable[Name]) -> list[Statement]:
    """All that defines these names and no more, in an order that runs."""
    found: dict[tuple[int, str, int], Statement] = {}
    waiting = list(wanted)
    while waiting:
        name = waiting.pop()
        for place, statement in enumerate(_statements(name.module)):
            key = (_depth(name.module), name.module, place)
            if name.name in statement.binds and key not in found:
                found[key] = statement
                if statement.origin is None:
                    waiting += [Name(name.module, used) for used in _globals_in(statement.source)]
                elif is_ours(statement.origin):
                    waiting.append(statement.origin)
    ordered = (found[key] for key in sorted(found))
    return list(dict.fromkeys(s for s in ordered if not (s.origin and is_ours(s.origin))))


@cache
def _statements(module: str) -> list[Statement]:
    lines = _ROOT.joinpath(*module.split(".")).with_suffix(".py").read_text("utf-8").splitlines()
    found, end = [], 0
    for node in parse("\n".join(lines)):
        # From the end of the one before, to take decorators and comments along.
        source, end = "\n".join(lines[end : node.end_lineno]).strip(), node.end_lineno or end
        match node:
            case ast.ImportFrom(module=str(home), names=names):
                found += [Statement((each.name,), "", Name(home, each.name)) for each in names]
            case ast.Import(names=[each]):
                bound = each.asname or each.name.partition(".")[0]
                found.append(Statement((bound,), ast.unparse(node)))
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                found.append(Statement((name,), source))
            case _:
                symbols = symtable.symtable(source, module, "exec").get_symbols()
                bound_names = tuple(each.get_name() for each in symbols if each.is_assigned())
                found.append(Statement(bound_names, source))
    return found


@cache
def _depth(module: str) -> int:
    """Greater than that of every module of ours that it imports."""
    origins = (statement.origin for statement in _statements(module))
    return max((1 + _depth(each.module) for each in origins if each and is_ours(each)), default=0)


@cache
def _globals_in(source: str) -> tuple[str, ...]:
    def walk(scope: symtable.SymbolTable) -> Iterator[str]:
        yield from (symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global())
        for inner in scope.get_children():
            yield from walk(inner)

    return tuple(walk(symtable.symtable(source, "definition", "exec")))
