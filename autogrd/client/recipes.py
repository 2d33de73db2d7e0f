"""The team's recipes: registering one, fetching them to run here, and knowing one by sight."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from autogrd.client.connection import Connection
from autogrd.client.replies import Recipe, id_of
from autogrd.errors import InputError, NotFound
from ranking.catalogue.calls import Call
from ranking.catalogue.custom.codec import recipe_to_json, recipe_to_show
from ranking.catalogue.custom.selectors import for_parsed_frames
from ranking.vocabulary.algorithms import name_key

_OPTIONS = ("drop", "passthrough")
_TEXT_PARAMETERS = ("pattern", "fill_value", "pos_label", "constant", "cols", "key")


def shareable_json(estimator: Any, secrets: Mapping[str, Collection[str]]) -> dict[str, Any]:
    """`secrets` holds the column names, labels and levels of each confidential table."""
    from ranking.catalogue.custom.capture import capture  # it loads scikit-learn

    recipe = capture(estimator)
    words = list(_words(recipe.model))
    for table, secret in secrets.items():
        found = [word for word, setting in words if word in secret]
        patterns = [word for word, setting in words if setting == "pattern"]
        found += [word for word in secret if len(word) > 2 and any(word in p for p in patterns)]
        if found:
            raise InputError(
                f"The pipeline holds {found[0]!r}, from {table!r}, which was not uploaded. "
                "Registering would send it. Pick columns by dtype, or pass reveal=True."
            )
    return recipe_to_json(recipe)


def _words(value: Any, setting: str = "") -> Iterator[tuple[str, str]]:
    """The text that a user chose, apart from steps' names and libraries' options."""
    match value:
        case Call(_, arguments, keywords):
            yield from _words(list(arguments))
            for name, entry in keywords.items():
                if not isinstance(entry, str) or name in _TEXT_PARAMETERS:
                    yield from _words(entry, name)
        case (str(), Call() | "drop" | "passthrough", *_) if isinstance(value, tuple):
            yield from _words(list(value[1:]))
        case list() | tuple() | dict():
            for entry in [*value, *value.values()] if isinstance(value, dict) else value:
                yield from _words(entry, setting)
        case str() if value not in _OPTIONS and "dtype" not in setting:
            yield value, setting


def registered(
    connection: Connection, runnable: bool = True, **filters: Any
) -> list[dict[str, Any]]:
    """The newest version of each recipe, as the API lists it."""
    rows = connection.pages("algorithms/", runnable=runnable, **filters)
    return [row for row in rows if row.get("recipe")]


def recipe_id(connection: Connection, recipe: Recipe | str | int) -> int:
    if not isinstance(recipe, str):
        return id_of(recipe)
    rows = registered(connection) + registered(connection, runnable=False)
    ids = [row["id"] for row in rows if name_key(recipe) in (name_key(row["name"]), str(row["id"]))]
    if not ids:
        raise NotFound(f"There is no recipe {recipe!r}. Check the name.", 404, "not_found")
    if len(ids) > 1:
        listed = ", ".join(map(str, ids))
        raise InputError(f"Several recipes are called {recipe!r}. Give one of their ids: {listed}.")
    return int(ids[0])


def recipe_like(connection: Connection, estimator: Any) -> dict[str, Any] | None:
    """The team's recipe that this estimator is. They are compared here: nothing of it is sent."""
    from ranking.catalogue.custom.capture import capture

    with suppress(InputError):
        own = capture(estimator)
        for row in registered(connection):
            known = recipe_to_show(row["recipe"])
            is_same = own.model in (known.model, for_parsed_frames(known.model))
            if is_same and own.columns == known.columns and not row.get("dataset"):
                return row
    return None
