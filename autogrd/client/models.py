"""The server's records of its models. Building and downloading one is in `fitting`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral
from typing import Any

from autogrd.client.connection import Connection
from autogrd.client.replies import from_json
from autogrd.errors import InputError


@dataclass(frozen=True)
class StoredModel:
    """A model that the server has built. `client.model(id)` downloads it."""

    id: int
    dataset: int  # of several snapshots, the newest
    state: str  # pending, ready or failed
    metric: str
    score: float | None
    in_use: bool
    owner: str | None
    created_at: str
    error: str = field(repr=False)
    # Each that it was offered: its `dataset` and `name`, and `rows` or a `reason` for none.
    snapshots: tuple[Mapping[str, Any], ...] = field(repr=False)


def stored_models(connection: Connection, limit: int | None, **filters: Any) -> list[StoredModel]:
    found = islice(connection.pages("fits/", **filters), limit)
    return [from_json(StoredModel, sent | {"score": sent["report"].get("score")}) for sent in found]


def model_address(model: Any, part: str = "") -> str:
    if not isinstance(number := getattr(model, "id", model), Integral):
        raise InputError(
            "That is no model of the server's. Give one that `client.fit` built from uploaded "
            "tables, or its id."
        )
    return f"fits/{number}/{part}"
