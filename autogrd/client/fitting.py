"""A fit that plans from the team's knowledge and adds to it, wherever the table is."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from autogrd.client.connection import Connection
from autogrd.client.verification import submit_runs
from autogrd.errors import ClientError
from autogrd.fitting.local import fit_here
from autogrd.fitting.model import Model
from ranking.fitting import storage
from ranking.fitting.budget import Budget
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


def download_model(connection: Connection, number: int) -> Model:
    with TemporaryDirectory(prefix="autogrd-") as scratch:
        connection.download(f"fits/{number}/file/", file := Path(scratch, "model"))
        predictor = storage.load(file, f"The server's model {number}")
    warnings = connection.get(f"fits/{number}/").get("warnings", [])
    predictor.report = replace(predictor.report, notes=(*warnings, *predictor.report.notes))
    for warning in warnings:
        warn_caller(warning)
    model = Model(predictor)
    model.id = number
    return model


def fit_kept_table(
    connection: Connection,
    number: int,
    kept: "LocalTable",
    asked: dict[str, Any],
    threads: int | None,
    progress: bool,
) -> Model:
    """For a table that was not uploaded. The server gets the members' scores, and nothing else."""
    budget = Budget(asked["budget"], threads)
    sent = connection.get(f"datasets/{number}/fit/", metric=asked["metric"])
    metric = Metric(**sent["metric"] | {"task": Task(sent["metric"]["task"])})
    further = {name: asked[name] for name in _FURTHER_OPTIONS if name in asked}
    settings = FitSettings(
        asked["metric"] and metric, asked["seed"], asked["weight_column"] or None, **further
    )
    training = read_training_data(kept.source, ReadOptions(**kept.reading), settings)
    kept.require_unchanged(training.table)
    outcome = fit_here(training, settings, budget, progress, PriorKnowledge.from_json(sent))
    predictor = outcome.predictor
    try:
        submit_runs(connection, number, predictor.report.protocol, outcome.results())
    except ClientError as error:  # the model is worth more than its scores
        notes = (*predictor.report.notes, f"The scores were not stored. {error}")
        predictor.report = replace(predictor.report, notes=notes)
    return Model(predictor)
