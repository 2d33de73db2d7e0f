"""Verifying a dataset whose table stays on this machine. Only the scores are sent."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from uuid import uuid4

from autogrd.algorithm_spec import AlgorithmSpec
from autogrd.client.connection import Connection
from autogrd.client.recipes import registered
from autogrd.errors import InputError
from autogrd.local import LocalTable
from ranking.results.codec import to_json
from ranking.results.result import Result, canonical_params
from ranking.runner.runner import runnable_on

_RUN_KEY = "run-"  # begins the key of a run made here, so that nobody repeats it


def verify_here(
    connection: Connection, dataset: int, local: LocalTable, names: Sequence[str] | None
) -> list[str]:
    """Run these algorithms, or the whole catalogue, unless they have run. Returns warnings."""
    task, catalogue = local.table.task, runnable_on(local.table)
    possible = {name: AlgorithmSpec(name, task) for name in catalogue}
    for row in registered(connection, task=task.value):
        if row.get("dataset") in (None, dataset):
            version = {"version": row["version"]}
            possible[row["name"]] = AlgorithmSpec(row["name"], task, version, row["recipe"])
    if set(names or ()) - possible.keys():  # a library's name stands for the team's best settings
        for pick in connection.get(f"datasets/{dataset}/recommendation/")["algorithms"]:
            if pick["params"] and not pick.get("borrowed"):
                possible.setdefault(pick["name"], AlgorithmSpec(pick["name"], task, pick["params"]))
    if unknown := [name for name in names or () if name not in possible]:
        raise InputError(
            f"{unknown[0]!r} cannot be run on this table. Use one of: {', '.join(possible)}."
        )
    done = [(run["algorithm"], run["params"]) for run in _runs(connection, dataset, local.protocol)]
    wanted = [possible[name] for name in dict.fromkeys(names or catalogue)]
    warnings = []
    for spec, results, warning in local.run(
        [each for each in wanted if (each.name, each.params) not in done]
    ):
        warnings += [warning] if warning else []
        params = canonical_params(spec.params)
        results = [replace(each, params=params) for each in results]
        submit_runs(connection, dataset, local.protocol, results)
    return warnings


def submit_runs(
    connection: Connection, dataset: int, protocol: str, results: Sequence[Result]
) -> None:
    """Those that are new. The reason for a failure stays here: it may quote a cell."""
    scored = [run for run in _runs(connection, dataset, protocol) if run["value"] is not None]
    known = {(run["algorithm"], run["metric"], canonical_params(run["params"])) for run in scored}
    key = _RUN_KEY + uuid4().hex
    if new := [each for each in results if (each.algorithm, each.metric, each.params) not in known]:
        sent = [to_json(replace(each, dataset=dataset, key=key, error="")) for each in new]
        connection.post("evaluations/", sent)


def _runs(connection: Connection, dataset: int, protocol: str) -> list[dict[str, Any]]:
    earlier = connection.pages("evaluations/", dataset=dataset, protocol=protocol)
    return [run for run in earlier if run["key"].startswith(_RUN_KEY)]
