"""A fit that plans from the team's knowledge and adds to it, wherever the table is."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from autogrd.client.connection import Connection
from autogrd.client.datasets import DatasetReference, DatasetResolver, as_file
from autogrd.client.groups import group_address, status_after
from autogrd.client.jobs import wait_for
from autogrd.client.models import model_address
from autogrd.client.verification import submit_runs
from autogrd.errors import ClientError
from autogrd.fitting.local import fit_here
from autogrd.fitting.model import Model
from ranking.fitting import storage
from ranking.fitting.budget import Budget
from ranking.fitting.holdout import with_holdout
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import read_training_data
from ranking.tables import ReadOptions
from ranking.tables.new_rows import warn_caller
from ranking.vocabulary.metrics import Metric
from ranking.vocabulary.tasks import Task

if TYPE_CHECKING:
    from autogrd.local import LocalTable

_FURTHER_OPTIONS = ("exposure", "monotone", "quantile", "include")


def fit_dataset(
    datasets: DatasetResolver,
    dataset: DatasetReference,
    asked: dict[str, Any],
    holdout: Any,
    threads: int | None,
) -> Model:
    connection, stored = datasets.connection, datasets.ready(dataset)
    if stored["has_file"]:
        return build_on_server(connection, f"datasets/{stored['id']}/fit/", asked, holdout)
    return _fit_kept_table(
        connection, stored["id"], datasets.table(stored), asked, holdout, threads
    )


def fit_group(connection: Connection, group: str, asked: dict[str, Any], holdout: Any) -> Model:
    status_after(connection, group, "profile")
    return build_on_server(connection, group_address("fit", group), asked, holdout)


def build_on_server(
    connection: Connection, address: str, asked: dict[str, Any], holdout: Any = None
) -> Model:
    if holdout is None:
        job = connection.post(address, asked)
    else:
        with as_file(holdout) as file:
            job = connection.upload(address, file, {"details": asked})
    wait_for(connection, job["id"])
    return download_model(connection, job["fit"])


def download_model(connection: Connection, model: Any) -> Model:
    record = connection.get(model_address(model))
    number, warnings = record["id"], record.get("warnings", [])
    with TemporaryDirectory(prefix="autogrd-") as scratch:
        connection.download(model_address(number, "file/"), file := Path(scratch, "model"))
        predictor = storage.load(file, f"The server's model {number}")
    predictor.report = replace(predictor.report, notes=(*warnings, *predictor.report.notes))
    for warning in warnings:
        warn_caller(warning)
    downloaded = Model(predictor)
    downloaded.id = number
    return downloaded


def _fit_kept_table(
    connection: Connection,
    number: int,
    kept: "LocalTable",
    asked: dict[str, Any],
    holdout: Any,
    threads: int | None,
) -> Model:
    """For a table that was not uploaded. The server gets the members' scores, and nothing else."""
    budget = Budget(asked["budget"], threads)
    sent = connection.get(f"datasets/{number}/fit/", metric=asked["metric"])
    metric = Metric(**sent["metric"] | {"task": Task(sent["metric"]["task"])})
    further = {name: asked[name] for name in _FURTHER_OPTIONS if name in asked}
    settings = FitSettings(
        asked["metric"] and metric, asked["seed"], asked["weight_column"] or None, **further
    )
    options, known = ReadOptions(**kept.reading), PriorKnowledge.from_json(sent)
    training = read_training_data(kept.source, options, settings)
    kept.require_unchanged(training.table)
    training = with_holdout(training, holdout, options, settings)
    outcome = fit_here(training, settings, budget, connection.progress, known)
    predictor = outcome.predictor
    try:
        submit_runs(connection, number, predictor.report.protocol, outcome.results())
    except ClientError as error:  # the model is worth more than its scores
        notes = (*predictor.report.notes, f"The scores were not stored. {error}")
        predictor.report = replace(predictor.report, notes=notes)
    return Model(predictor)
