"""An MLflow experiment's runs as results, read through MLflow's own client."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from autogrd.client.datasets import DatasetReference
from autogrd.client.replies import ImportReceipt
from autogrd.client.scores import protocol_name
from autogrd.client.sender import ResultSender
from autogrd.client.trackers.runs import load, read_runs
from autogrd.errors import InputError, Unreachable
from autogrd.progress import Progress
from ranking.results.importers import ImportOptions
from ranking.results.importers.mlflow import EXPERIMENT_PROTOCOL

PAGE = 1_000
_NAMELESS = "dataset"  # what MLflow calls a logged dataset that was given no name
_TAGS = ("mlflow.parentRunId", "mlflow.runName", "mlflow.note.content")


def import_experiment(
    contributions: ResultSender,
    experiment: str | int,
    tracking_uri: str | None,
    dataset: DatasetReference | None,
    *,
    protocol: Any = None,
    dry_run: bool = False,
    **options: Any,
) -> ImportReceipt:
    """`options` are those of a file: `algorithm`, `family`, `metric`, `percent` and `columns`."""
    mlflow = load("mlflow")
    stored = None if dataset is None else contributions.datasets.fetch(dataset)
    try:
        tracker = mlflow.MlflowClient(tracking_uri)
        found = _experiment(tracker, str(getattr(experiment, "name", experiment)))
        name, runs = f"MLflow experiment {found.name}", list[dict[str, str]]()
        with Progress(f"Reading {name}", contributions.progress) as progress:
            for page in _pages(tracker, found, mlflow.entities.ViewType.ALL):
                runs += (_cells(run, tracker.tracking_uri) for run in page)
                if len(runs) >= PAGE:
                    progress.update(0, f"{len(runs):,} runs")
    except mlflow.exceptions.MlflowException as error:
        cause = "it does not answer" if "API request to" in error.message else error.error_code
        raise Unreachable(f"Cannot read from MLflow ({cause}): check `tracking_uri`.") from None
    reading = ImportOptions(
        dataset=stored["name"] if stored else None,
        protocol=protocol_name(protocol or EXPERIMENT_PROTOCOL + found.experiment_id),
        **options,
    )
    read = read_runs(runs, reading, contributions.metrics(), name)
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


def _cells(run: Any, tracking_uri: str) -> dict[str, str]:
    """As `search_runs()` has them, with the run's link and its logged dataset."""
    info, data = run.info, run.data
    cells = {
        "run_id": info.run_id,
        "experiment_id": info.experiment_id,
        "status": "deleted" if info.lifecycle_stage == "deleted" else info.status,
    }
    cells |= {f"metrics.{name}": repr(value) for name, value in data.metrics.items()}
    cells |= {f"params.{name}": value for name, value in data.params.items()}
    tags = {n: text for n, text in data.tags.items() if n in _TAGS or not n.startswith("mlflow.")}
    cells |= {f"tags.{name}": text for name, text in tags.items()}
    if (address := urlsplit(tracking_uri)).scheme in ("http", "https"):
        host = address.netloc.rpartition("@")[2]  # without a password
        page = f"#/experiments/{info.experiment_id}/runs/{info.run_id}"
        cells["url"] = f"{address.scheme}://{host}{address.path.rstrip('/')}/{page}"
    inputs = sorted(
        run.inputs.dataset_inputs if run.inputs else (),
        key=lambda used: not any(tag.value.startswith("train") for tag in used.tags),
    )
    logged = (used.dataset.name for used in inputs if used.dataset.name != _NAMELESS)
    stated = (
        cells.pop(f"{kind}.{name}", "")
        for kind in ("params", "tags")
        for name in ("dataset", "dataset_name")
    )
    cells["dataset"] = next(filter(None, [*stated, *logged]), "")
    return cells
