"""A snippet to review: it imports our parts, where the standalone one defines them.

It is derived from the standalone source, which is all that a saved model keeps of its code.
"""

import ast
from functools import cache
from itertools import takewhile

from ranking.catalogue.columns import VIEWS, Columns, preparation
from ranking.catalogue.definitions import parse
from ranking.catalogue.snippet import SAVING_ADVICE, expression, import_lines
from ranking.tables.formats.code import INDENT, WIDTH, bracket

PUBLIC_PARTS = "autogrd.parts"


def short_snippet(standalone: str) -> str:
    statements, lines = parse(standalone), standalone.split("\n")
    steps = [each for each in statements if _assigned(each).endswith("_step")]
    made = "".join(f"{_assigned(s)} = {_written(s.value, 0)}\n" for s in steps)
    body = made + "\n".join(lines[steps[-1].end_lineno :]).removesuffix(SAVING_ADVICE).rstrip()
    nodes = (node for statement in parse(body) for node in ast.walk(statement))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    title = takewhile(lambda line: line.startswith("#"), lines)
    imports = _imports(statements[: statements.index(steps[0])], used)
    return "\n".join([*title, imports, "", body, ""])


def _assigned(statement: ast.stmt) -> str:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name
    return ""


def _imports(preamble: list[ast.stmt], used: set[str]) -> str:
    modules, names = set(), [(PUBLIC_PARTS, "preparation")] * ("preparation" in used)
    for statement in preamble:
        match statement:
            case ast.Import(names=[alias]) if (alias.asname or alias.name) in used:
                modules.add(ast.unparse(statement))
            case ast.ImportFrom(module=str(module), names=aliases):
                names += [(module, ast.unparse(a)) for a in aliases if (a.asname or a.name) in used]
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if name in used:
                names.append((PUBLIC_PARTS, name))
    return import_lines(modules, names, _filled)


def _written(node: ast.expr, depth: int) -> str:
    def inner(part: ast.expr | None) -> str:
        return _written(part, depth + 1) if part else ""

    match node:
        case ast.Call() if name := _preparations().get(ast.dump(node)):
            return f"preparation({name!r})"
        case ast.Call(func=maker, args=arguments, keywords=keywords):
            named = (f"{k.arg}={inner(k.value)}" if k.arg else ast.unparse(k) for k in keywords)
            return _filled(f"{inner(maker)}(", [*map(inner, arguments), *named], ")", depth)
        case ast.List(elts=items):
            return _filled("[", [*map(inner, items)], "]", depth)
        case ast.Tuple(elts=items) if len(items) > 1:
            return _filled("(", [*map(inner, items)], ")", depth)
        case ast.Dict(keys=keys, values=values):
            pairs = zip(map(inner, keys), map(inner, values), strict=True)
            return _filled("{", [*map(": ".join, pairs)], "}", depth)
    return ast.unparse(node)


def _filled(opening: str, items: list[str], closing: str, depth: int = 0) -> str:
    """As `bracket`, with as many items on a line as fit."""
    lines, room = items[:1], WIDTH - len(INDENT) * (depth + 1)
    for item in items[1:]:
        if "\n" in (line := f"{lines[-1]}, {item}") or len(line) >= room:
            lines.append(item)
        else:
            lines[-1] = line
    if len(lines) == 1 and len(opening + lines[0]) >= room - 2 * len(INDENT):
        return f"{opening}\n{INDENT * (depth + 1)}{lines[0]},\n{INDENT * depth}{closing}"
    return bracket(opening, lines, closing, depth)


@cache
def _preparations() -> dict[str, str]:
    """Their names, by their source's syntax tree. The rich ones are short as they are."""
    sources = {
        str(each): expression(preparation(each))
        for each in Columns
        if each != Columns.RICH and each not in VIEWS
    }
    return {ast.dump(parse(source)[0].value): name for name, source in sources.items()}
