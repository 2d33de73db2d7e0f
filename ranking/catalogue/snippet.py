"""Write a pipeline as Python source, so that the code shown is the code that was measured.

A user's text (column names) enters only through `repr`, and the source is never run here.
"""

import math
import re
import sys
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable
from keyword import iskeyword
from typing import Any

from ranking.catalogue.calls import Call, Module, Name, names_in
from ranking.catalogue.definitions import is_ours, statements_for
from ranking.tables.formats.code import INDENT, WIDTH, bracket
from ranking.tables.table import Layout

parser = Module("ranking.tables.cells.parser")
# An expression for each row's weight, or a column and the call that makes its spelling.
WeightsCode = str | tuple[str, Call] | None

SAVING_ADVICE = """\
# To use the model in another process, save it with cloudpickle, which takes the classes along:
#     import cloudpickle, pathlib
#     pathlib.Path('model.pkl').write_bytes(cloudpickle.dumps(model))
# and there: model = pickle.loads(pathlib.Path('model.pkl').read_bytes())
"""


def snippet(call: Call, layout: Layout | None, title: str, weights: WeightsCode = None) -> str:
    """Imports, the parts that scikit-learn lacks, `model = …`, and the lines that fit it.

    `call` makes a pipeline.
    """
    usage, helpers = _usage(layout, weights)
    writer = _Writer([*helpers, *filter(is_ours, names_in(call))])
    named = dict(call.arguments[0])
    steps = "".join(f"{name}_step = {writer.expression(step, 0)}\n" for name, step in named.items())
    listed = bracket("[", (f"({name!r}, {name}_step)" for name in named), "]")
    model = f"{steps}model = {writer.expression(call.maker, 0)}({listed})\n\n{usage}\n\n"
    title = re.sub("coding(?=[:=])", "coding ", title)  # Python would look for an encoding
    comment = textwrap.fill(title, WIDTH, initial_indent="# ", subsequent_indent="# ")
    return "\n\n\n".join(
        [f"{comment}\n{writer.imports()}", *writer.definitions, model + SAVING_ADVICE]
    )


def expression(call: Call) -> str:
    return _Writer([]).expression(call, 0)


def import_lines(
    statements: Iterable[str], names: Iterable[tuple[str, str]], wrap: Callable[..., str] = bracket
) -> str:
    """Whole `import` statements, and (module, name) pairs. The standard library comes first."""
    by_module = defaultdict(list)
    for module, name in sorted(names):
        by_module[module].append(name)
    lines = sorted(statements)
    for module, listed in by_module.items():
        line = f"from {module} import {', '.join(listed)}"
        lines.append(line if len(line) <= WIDTH else wrap(f"from {module} import (", listed, ")"))
    own = [line for line in lines if re.split("[ .]", line)[1] in sys.stdlib_module_names]
    return "\n".join([*own, "", *(line for line in lines if line not in own)]).strip()


def _usage(layout: Layout | None, weights: WeightsCode) -> tuple[str, list[Name]]:
    if layout is None:
        return (
            "# With your features in the DataFrame X, and the target in y:\n# model.fit(X, y)",
            [],
        )
    target, table, helpers = repr(layout.target), "as_frame(frame)", [parser.as_frame]
    if "." in layout.target:
        table, helpers = f"find_renamed({table}, [{target}])", [*helpers, parser.find_renamed]
    if isinstance(weights, tuple):
        column, spelling = weights
        weights = f"{expression(spelling)}.read(table[{column!r}])"
        helpers += names_in(spelling)
    weighted = f", sample_weight={weights}" if weights else ""
    fit, y = f"table = {table}\n", f"table[{target}]"
    if layout.totals:
        fit += f"is_total = pd.RangeIndex(len(table)).isin({list(layout.totals)})  # left out\n"
        y += ".astype(object).mask(is_total)"
    fit += f"model.fit(table.drop(columns={target}), {y}{weighted})"
    if layout.loader:
        return f"{layout.loader.strip()}\n{fit}", helpers
    opening = "if 'frame' in dir():  # give that name to your pandas or Polars table"
    return f"{opening}\n{textwrap.indent(fit, INDENT)}", helpers


class _Writer:
    """Turns calls into expressions, and collects the imports and definitions that they need."""

    def __init__(self, ours: Iterable[Name]) -> None:
        self.modules = {"import pandas as pd"}
        self.definitions: list[str] = []
        self.bound: dict[str, Name | None] = {}  # each global, with where it is imported from
        for statement in statements_for(ours):
            self.bound |= dict.fromkeys(statement.binds, statement.origin)
            if statement.source.startswith("import "):
                self.modules.add(statement.source)
            elif statement.source:
                self._define(statement.source)

    def imports(self) -> str:
        names = (
            (name.module, name.name + f" as {local}" * (local != name.name))
            for local, name in self.bound.items()
            if name
        )
        return import_lines(self.modules, names)

    def expression(self, value: Any, depth: int) -> str:
        def inner(part: Any) -> str:
            return self.expression(part, depth + 1)

        match value:
            case Call(maker, arguments, keywords):
                named = [
                    f"{key}={inner(given)}"
                    if key.isidentifier() and not iskeyword(key)
                    else f"**{inner({key: given})}"
                    for key, given in keywords.items()
                ]
                return bracket(f"{inner(maker)}(", [*map(inner, arguments), *named], ")", depth)
            case Name():
                return value.name if is_ours(value) else self._imported(value)
            case list():
                return bracket("[", map(inner, value), "]", depth)
            case tuple():
                return bracket("(", map(inner, value), ",)" if len(value) == 1 else ")", depth)
            case dict():
                items = (f"{inner(key)}: {inner(entry)}" for key, entry in value.items())
                return bracket("{", items, "}", depth)
            case float():
                return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
        return repr(value)

    def _define(self, source: str) -> None:
        """Constants that follow each other stay together."""
        if self.definitions and not re.search(
            "(?m)^(def|class) ", f"{self.definitions[-1]}\n{source}"
        ):
            source = f"{self.definitions.pop()}\n{source}"
        self.definitions.append(source)

    def _imported(self, name: Name) -> str:
        local = name.name
        while self.bound.setdefault(local, name) != name:  # two libraries may use one name
            local += "_"
        return local
