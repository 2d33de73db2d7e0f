"""Score the model in use on a snapshot's new rows, or predict them, and measure their drift."""

import tempfile
from dataclasses import asdict

import pandas as pd
from django.core.files import File

from autogrd_kb.datasets.files import DamagedFile
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.model_files import loaded
from autogrd_kb.fits.models import FittedModel, keep
from autogrd_kb.fits.snapshots import opened
from autogrd_kb.groups.group import Group
from autogrd_kb.groups.models import SnapshotCheck
from autogrd_kb.groups.new_rows import at_positions, new_positions, read_rows
from autogrd_kb.groups.signals import model_degraded
from autogrd_kb.groups.watch import needs_check
from autogrd_kb.jobs.attempt import Attempt
from ranking.fitting.drift import drift
from ranking.fitting.evaluation import evaluate
from ranking.fitting.labelled_rows import joined_features
from ranking.fitting.predictions import write_csv
from ranking.fitting.predictor import Predictor
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.words import listed


def check_snapshot(attempt: Attempt, snapshot: Dataset) -> None:
    """Unless it has been checked as it is now read."""
    group = Group.of(snapshot)
    if group.in_use and needs_check(group, snapshot):
        _check(attempt, group.in_use, snapshot)
    for check in snapshot.checks.exclude(reading=snapshot.reading).filter(model__in=group.models):
        if snapshot.is_ready or snapshot.is_unlabelled:
            _check(attempt, check.model, snapshot)


def _check(attempt: Attempt, fitted: FittedModel, snapshot: Dataset) -> None:
    attempt.report("scoring the model in use", 0.1)
    check = SnapshotCheck(snapshot=snapshot, model=fitted, reading=snapshot.reading)
    predictor = loaded(fitted)
    if snapshot.is_unlabelled:
        features = _predict(check, predictor)
    else:
        features = _score(attempt, check, predictor)
    if features is not None and len(features):
        check.rows = len(features)
        if predictor.training:
            check.drift = [asdict(each) for each in drift(predictor, features) if each.flagged]
        else:
            check.notes.append("Drift is not measured for a model that release 1.1 built.")
    with attempt.writing():
        if Dataset.objects.still_as(snapshot) and FittedModel.objects.filter(pk=fitted.pk).exists():
            snapshot.checks.filter(model=fitted).delete()
            check.save()
            if check.is_degraded:
                model_degraded.send(SnapshotCheck, check=check)


def _score(attempt: Attempt, check: SnapshotCheck, predictor: Predictor) -> pd.DataFrame | None:
    try:
        rows = read_rows(predictor, check.snapshot)
    except DamagedFile:
        raise
    except InputError as error:
        check.problem = str(error)
        return None
    if rows.absent:
        check.problem = f"It lacks {listed(rows.absent)}, which the score takes as empty."
    positions = new_positions(attempt, check.model, predictor, check.snapshot, rows)
    new = at_positions(rows.labelled, positions)
    if len(new.truth):
        score = evaluate(predictor, new)
        check.score, check.notes = asdict(score), list(score.notes)
    else:
        check.notes = ["Its rows are all in earlier snapshots."]
    return new.features


def _predict(check: SnapshotCheck, predictor: Predictor) -> pd.DataFrame | None:
    try:
        with opened(check.snapshot) as source:
            pieces = list(predictor.rows(source.source, source.options, keep=(), warn=str))
    except DamagedFile:
        raise
    except InputError as error:
        check.problem = str(error)
        return None
    with tempfile.TemporaryFile() as file:
        for _ in write_csv(predictor, pieces, file, probabilities=True, for_spreadsheets=True):
            pass
        keep(check.predictions, File(file))
    return joined_features(pieces)
