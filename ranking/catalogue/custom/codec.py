"""A recipe's JSON, which is a stored format.

Scalars and lists stand as they are. Anything else is an object that says what it is:

    {"call": "sklearn.svm.SVC", "arguments": [...], "keywords": {"C": 3}}
    {"name": "numpy.float32"}   {"tuple": [...]}   {"dict": [[0, 1], [1, 7]]}   {"float": "1e+20"}
"""

import json
import math
import reprlib
from contextlib import suppress
from typing import Any

from ranking.catalogue.calls import Call, Name
from ranking.catalogue.custom.guard import check
from ranking.catalogue.custom.names import dotted, is_word, named
from ranking.catalogue.custom.settings import THREADS
from ranking.catalogue.recipe import Columns, Recipe
from ranking.vocabulary.errors import InputError

VERSION = 1
MAX_BYTES = 200_000
MAX_DEPTH = 40
TOO_DEEP = f"The recipe is nested more than {MAX_DEPTH} deep. Flatten its pipelines."


def recipe_to_json(recipe: Recipe) -> dict[str, Any]:
    return {"version": VERSION, "columns": recipe.columns.value, "model": _written(recipe.model)}


def recipe_from_json(sent: Any) -> Recipe:
    """A recipe that may be stored, and built on this machine."""
    recipe = recipe_to_show(sent)
    check(recipe.model)
    return recipe


def recipe_to_show(sent: Any) -> Recipe:
    """A recipe to print as code, and never to build. It skips the guard, and so its imports."""
    match sent:
        case {"version": int(version)} if version > VERSION:
            raise InputError("This recipe was written by a later release. Upgrade autogrd.")
        case {"version": 1, "model": {"call": _}} if sent.get("columns", "raw") in tuple(Columns):
            model = _read(sent["model"], 0)
        case _:
            raise InputError(
                'A recipe is {"version": 1, "columns": "raw", "model": {"call": ...}}. '
                "`client.register` writes one from a pipeline."
            )
    if len(json.dumps(sent["model"])) > MAX_BYTES:
        raise InputError(
            f"The recipe is larger than {MAX_BYTES:,} bytes. Select columns by dtype or pattern, "
            "and leave long lists of levels or words to be learned."
        )
    return Recipe(model, Columns(sent.get("columns", "raw")))


def _written(value: Any) -> Any:
    match value:
        case Call(maker, arguments, keywords):
            call = {
                "call": dotted(maker),
                "arguments": _written(list(arguments)),
                "keywords": {name: _written(entry) for name, entry in keywords.items()},
            }
            return {part: entry for part, entry in call.items() if entry}
        case Name():
            return {"name": dotted(value)}
        case list():
            return list(map(_written, value))
        case tuple():
            return {"tuple": _written(list(value))}
        case dict():
            return {"dict": [_written(list(pair)) for pair in value.items()]}
        case float() if abs(value) >= 1e16:  # PostgreSQL would hand it back as a whole number
            return {"float": repr(value)}
    return value


def _read(value: Any, depth: int) -> Any:
    def inner(part: Any) -> Any:
        return _read(part, depth + 1)

    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
    with suppress(TypeError, UnicodeError):  # a key that is a list; half of a surrogate pair
        match value:
            case None | int():
                return value
            case float() if math.isfinite(value):
                return value
            case str() if b"\0" not in value.encode():
                return value
            case list():
                return list(map(inner, value))
            case {"call": str(path), **rest} if rest.keys() <= {"arguments", "keywords"}:
                match rest.get("arguments", []), rest.get("keywords", {}):
                    case list(arguments), dict(keywords) if all(map(is_word, keywords)):
                        settings = {name: inner(entry) for name, entry in keywords.items()}
                        return Call(
                            _name(path), tuple(map(inner, arguments)), _unthreaded(settings)
                        )
            case {"name": str(path)}:
                return _name(path)
            case {"tuple": list(entries)}:
                return tuple(map(inner, entries))
            case {"dict": list(pairs)} if all(len(pair) == 2 for pair in pairs):
                return _unthreaded({inner(key): inner(entry) for key, entry in pairs})
            case {"float": str(text)}:
                with suppress(ValueError):
                    return inner(float(text))
    raise InputError(f"{reprlib.repr(value)} cannot stand in a recipe: see docs/recipes.md.")


def _unthreaded(settings: dict[Any, Any]) -> dict[Any, Any]:
    """How many threads to use is for the machine that runs a recipe. A grid has `step__n_jobs`."""
    return {
        name: entry
        for name, entry in settings.items()
        if str(name).rpartition("__")[2] not in THREADS
    }


def _name(path: str) -> Name:
    if "." not in path or not all(map(is_word, path.split("."))):
        raise InputError(f"{path!a:.80} is not a name such as sklearn.svm.SVC.")
    return named(path)
