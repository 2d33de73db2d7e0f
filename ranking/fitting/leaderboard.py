"""The trials' own scores: as a model's leaderboard, and as a knowledge base is to keep them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.mixture import tuned_scales
from ranking.fitting.objective import decide
from ranking.fitting.report import DROPPED, MEMBER_TAG, LeaderboardRow
from ranking.fitting.scores import Estimate, estimate
from ranking.fitting.search import Search
from ranking.fitting.trial import RUNNING
from ranking.results.result import Result
from ranking.runner.run import Run


def leaderboard(search: Search, shares: Mapping[str, float]) -> tuple[LeaderboardRow, ...]:
    """Each has a threshold of its own, as the blend has: at 0.5, none finds a rare class."""
    objective, held, rows = search.objective, search.held_out(), []
    is_tuned = objective.of_labels and objective.metric.name != "accuracy"
    for trial in (each for each in search.trials if each.status != RUNNING):
        found = Estimate()
        if (output := held.outputs.get(trial.name)) is not None:
            few = held.thinned()
            scales = tuned_scales(few.outputs[trial.name], few, objective) if is_tuned else 1.0
            found = estimate(held, output, decide(output, scales), objective, forecast=False)
        facts = (round(trial.seconds, 3), shares.get(trial.name, 0.0), str(trial.status))
        rows.append(
            LeaderboardRow(trial.name, found.score, found.low, found.high, *facts, trial.note)
        )
    return tuple(sorted(rows, key=lambda r: (r.score is None, -objective.sign * (r.score or 0))))


def blend_record(search: Search) -> BlendRecord | None:
    """Of the catalogue's members, and only under the two losses that records are compared in."""
    ours = {name: trial for name, trial in search.finished.items() if not trial.candidate.is_teams}
    held, loss = search.held_out(), search.objective.loss.name
    if not ours or loss not in ("log_loss", "squared"):
        return None
    losses = replace(held, outputs={n: held.outputs[n] for n in ours}).pair_losses(search.objective)
    seconds = tuple(round(trial.seconds, 3) for trial in ours.values())
    dropped = (t.name for t in search.trials if t.status == DROPPED and not t.candidate.is_teams)
    record = BlendRecord(tuple(ours), losses, seconds, loss == "squared", tuple(dropped))
    return record if np.isfinite(losses).all() else None


def results(search: Search, shares: Mapping[str, float]) -> Iterator[Result]:
    """What `verify` would give for each finished trial. Their dataset is unnamed.

    A weighted score answers another question than the dataset's other results, so there are none.
    Nor are there of several snapshots, which are no one dataset.
    """
    data, objective = search.data, search.objective
    for trial in (
        search.finished.values() if data.weights is None and not search.training.history else ()
    ):
        found, params = trial.out_of_fold, trial.candidate.params
        if found is None or params is None or trial.is_cut or trial.is_flattered(data):
            continue
        made = Run.of(trial.name, found).results("", search.table.task, data.splitter.protocol)
        is_in_domain = (objective.bounded(found.predictions) == found.predictions).all()
        # One name would stand for the loss at every quantile.
        if objective.scorer and is_in_domain and objective.metric.name != "mean_pinball_loss":
            own = estimate(search.held_out(), found.predictions, None, objective, forecast=False)
            scored = replace(
                made[0], metric=objective.metric.name, value=own.score, folds=own.folds
            )
            made += [] if own.score is None else [scored]
        tags = (MEMBER_TAG,) if trial.name in shares else ()
        yield from (replace(each, params=params, tags=tags) for each in made)
