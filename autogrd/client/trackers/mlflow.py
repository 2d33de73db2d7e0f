"""An MLflow experiment's runs as results, read through MLflow's own client."""

import re
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from autogrd.client.datasets import DatasetReference
from autogrd.client.replies import ImportReceipt
from autogrd.client.scores import protocol_name
from autogrd.client.sender import ResultSender
from autogrd.client.trackers.history import checked_answers
from autogrd.client.trackers.mlflow_run import MlflowRun
from autogrd.client.trackers.runs import read_runs
from autogrd.errors import AuthenticationError, ClientError, Forbidden, InputError, Unreachable
from autogrd.extras import load
from autogrd.progress import Progress
from ranking.results.importers import ImportOptions
from ranking.results.importers.mlflow import EXPERIMENT_PROTOCOL
from ranking.vocabulary.metrics import with_common

PAGE = 1_000
_READERS = 8  # a history is a request of its own


def import_experiment(
    contributions: ResultSender,
    experiment: str | int,
    tracking_uri: str | None,
    dataset: DatasetReference | None,
    *,
    protocol: Any = None,
    history: str | Mapping[str, str] | None = None,
    dry_run: bool = False,
    **options: Any,
) -> ImportReceipt:
    """`options` are those of a file: `algorithm`, `family`, `metric`, `percent` and `columns`."""
    mlflow, answers = load("mlflow"), checked_answers(history)
    stored = None if dataset is None else contributions.datasets.fetch(dataset)
    metrics = contributions.metrics()
    known, picked = with_common(metrics), options.get("columns", {}).get("value", "")
    try:
        tracker = mlflow.MlflowClient(tracking_uri)
        found = _experiment(tracker, str(getattr(experiment, "name", experiment)))
        name, runs = f"MLflow experiment {found.name}", list[dict[str, str]]()
        with (
            Progress(f"Reading {name}", contributions.progress) as progress,
            ThreadPoolExecutor(_READERS) as readers,
        ):
            for page in _pages(tracker, found, mlflow.entities.ViewType.ALL):
                found_runs = (MlflowRun(tracker, run, known, answers, picked) for run in page)
                runs += readers.map(MlflowRun.cells, found_runs)
                if len(runs) >= PAGE:
                    progress.update(0, f"{len(runs):,} runs")
    except mlflow.exceptions.MlflowException as error:
        raise _failure(error) from None
    reading = ImportOptions(
        dataset=stored["name"] if stored else None,
        protocol=protocol_name(protocol or EXPERIMENT_PROTOCOL + found.experiment_id),
        **options,
    )
    read = read_runs(runs, reading, metrics, name)
    return contributions.import_runs(name, replace(read, format="MLflow runs"), stored, dry_run)


def _experiment(tracker: Any, wanted: str) -> Any:
    """By its name or, failing that, by its id."""
    if found := tracker.get_experiment_by_name(wanted):
        return found
    experiments = tracker.search_experiments()
    if found := next((each for each in experiments if each.experiment_id == wanted), None):
        return found
    names = ", ".join(repr(each.name) for each in experiments[:20])
    raise InputError(f"MLflow has no experiment {wanted!r}. It has {names}.")


def _pages(tracker: Any, experiment: Any, view: int) -> Iterator[list[Any]]:
    token = None
    while True:
        page = tracker.search_runs(
            [experiment.experiment_id],
            run_view_type=view,
            max_results=PAGE,
            order_by=["attributes.start_time ASC"],  # a run that starts meanwhile moves no other
            page_token=token,
        )
        yield page
        if not (token := page.token):
            return


def _failure(error: Any) -> ClientError:
    """MLflow keeps the status of a refusal only if the body is not JSON, or is its own."""
    status, said = error.get_http_status_code(), error.message.lower()
    if "failed with exception" in said or "timeout exception" in said:
        failing = re.search(r"too many (\d+) error", said)
        cause = f"it answers {failing[1]}" if failing else "it does not answer"
        return Unreachable(f"Cannot read from MLflow ({cause}): check `tracking_uri`.")
    if status == 403 or (status == 500 and "forbidden" in said):
        return Forbidden("MLflow does not let this user read the experiment (403). Ask for access.")
    if status == 401 or (status == 500 and re.search("unauthori[sz]ed|authenticat", said)):
        return AuthenticationError(
            "MLflow refused the credentials (401). Set MLFLOW_TRACKING_USERNAME and "
            "MLFLOW_TRACKING_PASSWORD, or MLFLOW_TRACKING_TOKEN."
        )
    return Unreachable(f"Cannot read from MLflow ({error.error_code}): check `tracking_uri`.")
