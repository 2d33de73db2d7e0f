"""Submitting results, and finding, correcting and retracting stored ones."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from autogrd.client.connection import Connection, given
from autogrd.client.replies import (
    Dataset,
    Evaluation,
    ImportReceipt,
    ImportSummary,
    Receipt,
    from_json,
    id_of,
)
from autogrd.client.scores import protocol_name, run_from
from autogrd.client.sender import ResultSender
from autogrd.errors import InputError

OneResult = Receipt | Evaluation | int
Results = OneResult | Iterable[Evaluation | int]
OneImport = ImportSummary | ImportReceipt | int


def submit(
    sender: ResultSender,
    dataset: Any,
    algorithm: Any,
    metric: Any,
    value: Any,
    predictions: Any,
    key: str | None,
    shared: dict[str, Any],
) -> Receipt:
    """In any of the forms of `Client.submit`. `shared` holds the fields that every result gets."""
    datasets = sender.datasets
    if algorithm is None and not isinstance(dataset, Dataset | Integral | str):
        dataset, algorithm = None, dataset
    if value is None and not isinstance(metric, str):
        metric, value = None, metric
    if hasattr(algorithm, "steps") and shared["params"] is None:
        from autogrd.client.recipes import recipe_like  # scikit-learn is loaded already

        if recipe := recipe_like(datasets.connection, algorithm):
            algorithm, shared = recipe["name"], shared | {"params": {"version": recipe["version"]}}
    if predictions is None:
        return sender.submit(algorithm, metric, value, shared | {"dataset": dataset}, key)
    from autogrd.client.predictions import submit_predictions  # it loads pandas

    stored = datasets.ready(dataset)
    shared = shared | {"dataset": stored["id"], "metric": metric or "", "value": value}
    run = run_from(algorithm, shared, key, stored["has_file"])
    return submit_predictions(datasets, stored, run, predictions)


def correct(
    connection: Connection, result: OneResult, value: float | Sequence[float], note: str | None
) -> Evaluation:
    score = value.tolist() if hasattr(value, "tolist") else value
    change = {"folds" if isinstance(score, list | tuple) else "value": score, "note": note}
    return from_json(Evaluation, connection.post(result_address(result, "correct/"), given(change)))


def post_ids(connection: Connection, action: str, results: Results, **more: str) -> dict[str, int]:
    """The server's counts. With no results there is no request, and so no count."""
    ids = _ids(results)
    return connection.post(f"evaluations/{action}/", {"ids": ids, **more}) if ids else {}


def result_query(filters: dict[str, Any]) -> dict[str, Any]:
    if isinstance(wanted := filters.get("param"), Mapping):
        filters = filters | {"param": [f"{name}={value}" for name, value in wanted.items()]}
    return filters | {"protocol": (named := filters.get("protocol")) and protocol_name(named)}


def result_address(result: OneResult, part: str = "") -> str:
    if len(ids := _ids(result)) != 1:
        raise InputError(f"That is {len(ids):,} results. Give one of them, by its id.")
    return f"evaluations/{ids[0]}/{part}"


def import_address(imported: OneImport, part: str) -> str:
    if isinstance(imported, ImportReceipt) and imported.id is None:
        raise InputError("That call stored nothing, so it made no import. See `client.imports()`.")
    return f"imports/{id_of(imported)}/{part}"


def _ids(results: Results) -> list[int]:
    chosen = results.ids if isinstance(results, Receipt) else results
    return list(map(id_of, chosen if isinstance(chosen, Iterable) else [chosen]))
