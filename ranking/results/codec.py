"""A result's JSON form, as the client sends it and the API takes it.

A request can hold 100,000, and a serializer would take longer over them than the database does.
So their types are checked here, from the table that also gives their schema.
"""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from ranking.results.problems import FieldError, Problem, RowsRefused
from ranking.results.result import SEEDS, Result, Status, canonical_params
from ranking.vocabulary.limits import Limits

_TEXT, _NUMBER, _WHOLE = ((str,), "string"), ((float, int), "number"), ((int,), "integer")
_LIST = (list, tuple), "array"
# By field: its Python types, its JSON type and its meaning.
FIELDS = {
    "dataset": ((int, str), "integer", "The dataset's id."),
    "algorithm": (*_TEXT, "A name or alias. An unknown one needs `family`."),
    "metric": (*_TEXT, "A name or alias. A `neg_` score is converted."),
    "value": (*_NUMBER, "The score. Left out if the run gave none, or to average `folds`."),
    "folds": (*_LIST, "Each fold's score, in the protocol's order."),
    "status": (*_TEXT, "ok, failed, timeout or out-of-memory."),
    "error": (*_TEXT, "Why the run failed."),
    "family": (*_TEXT, "A family's name or code."),
    "params": ((dict,), "object", "Equal parameters mark a repeat, and others a sweep."),
    "protocol": (*_TEXT, "A name for how the rows were split."),
    "key": (*_TEXT, "With the same key, a retry adds nothing."),
    "fit_seconds": (*_NUMBER, "The CPU time of one fit."),
    "rows": (*_WHOLE, "The rows that one fit used."),
    "url": (*_TEXT, "A link to the run."),
    "tags": (*_LIST, "Words to find it by."),
    "note": (*_TEXT, "What a teammate should know about it."),
    "seed": (*_WHOLE, "The estimator's seed, with which it is rebuilt."),
    "raw_columns": ((bool,), "boolean", "True if no scaling came before the estimator."),
    "supersedes": (*_WHOLE, "The id of the evaluation that this one corrects."),
}
REQUIRED = ("dataset", "algorithm", "metric")
_ITEMS = {"folds": _NUMBER, "tags": _TEXT}
_STATUSES = {status.value: status for status in Status}


def to_json(result: Result) -> dict[str, Any]:
    """The fields that are set."""
    data = {name: getattr(result, name) for name in FIELDS}
    data |= {"params": result.parameters, "status": str(result.status)}
    data["raw_columns"] = result.raw_columns or None
    data |= {name: list(data[name]) for name in _ITEMS}
    return {name: value for name, value in data.items() if value not in (None, "", [], {})}


def from_json(item: Mapping[str, Any], row: int | None = None) -> Result:
    given = {name: value for name, value in item.items() if value is not None}
    if faults := [Problem(row, *fault) for fault in _faults(given)]:
        raise RowsRefused(faults)
    try:
        given["params"] = canonical_params(given.get("params"))
        given["folds"] = folds = tuple(map(float, given.get("folds", ())))
    except FieldError as error:
        raise RowsRefused([Problem(row, error.field, str(error))]) from None
    except OverflowError:
        raise RowsRefused([Problem(row, "folds", "A fold's score is too large.")]) from None
    given["tags"] = tuple(given.get("tags", ()))
    given["status"] = _STATUSES[given.get("status", "ok")]
    if folds and given["status"] == Status.OK:
        given.setdefault("value", sum(folds) / len(folds))
    return Result(**given, row=row)


def parse(body: Any, **defaults: Any) -> tuple[list[Result], list[Problem]]:
    """One object or a list of them: those that are well formed, and the faults of the others."""
    items = list(enumerate(body)) if isinstance(body, list) else [(None, body)]
    Limits.from_environment().check_evaluations(len(items))
    results, problems = [], []
    for row, item in items:
        if not isinstance(item, dict):
            problems.append(Problem(row, None, "An evaluation is a JSON object."))
            continue
        given = defaults | {name: value for name, value in item.items() if value is not None}
        try:
            results.append(from_json(given, row))
        except RowsRefused as refusal:
            problems += refusal.problems
    return results, problems


def schema(required: tuple[str, ...] = REQUIRED) -> dict[str, Any]:
    properties: dict[str, dict[str, Any]] = {
        name: {"type": kind, "description": meaning, "nullable": name not in required}
        for name, (_, kind, meaning) in FIELDS.items()
    }
    for name, (_, kind) in _ITEMS.items():
        properties[name]["items"] = {"type": kind}
    return {"type": "object", "properties": properties, "required": list(required)}


def _faults(given: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield from ((name, "This field is required.") for name in REQUIRED if name not in given)
    for name, value in given.items():
        if name not in FIELDS:
            shown = ascii(str(name)[:60])[1:-1]
            close = get_close_matches(shown, FIELDS, 1)
            remedy = (
                f"Did you mean {close[0]!r}?" if close else f"The fields are: {', '.join(FIELDS)}."
            )
            yield shown, f"There is no such field. {remedy}"
        elif type(value) not in FIELDS[name][0]:  # not isinstance: true is no number
            yield name, f"This must be a JSON {FIELDS[name][1]}, not {value!r:.40}."
        elif name in _ITEMS and any(type(item) not in _ITEMS[name][0] for item in value):
            yield name, f"Each of these must be a JSON {_ITEMS[name][1]}."
        elif name == "seed" and value not in SEEDS:
            yield name, "A seed is a signed integer of at most 64 bits."
        elif name == "status" and value not in _STATUSES:
            yield name, f"The status is one of: {', '.join(_STATUSES)}."
