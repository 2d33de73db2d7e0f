"""Advice from the starter pack, with no server and no database."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Unpack

from autogrd.advice import Advice
from autogrd.local import LocalTable
from autogrd.options import Keywords, check_count, check_keywords, question_from, reading_from
from ranking.advice.advice import Question
from ranking.advice.advise import advise
from ranking.profiles.profile import Profile
from ranking.results.result import Result
from ranking.results.standings import leaderboard
from ranking.starter.pack import starter_model
from ranking.vocabulary.metrics import metric_for


def recommend(
    frame_or_path: Any,
    target: str | int,
    task: str | None = None,
    metric: str | None = None,
    verify: int = 0,
    *,
    progress: bool = True,
    **keywords: Unpack[Keywords],
) -> Advice:
    """Rank algorithms for a table: a pandas or Polars frame, or a file's path.

    `task` is inferred unless given, and `metric` is accuracy or RMSE unless given. `verify=3`
    also cross-validates the best three here, and ranks again with their scores.

    `top`, `interpretable`, `max_fit_seconds`, `families` and `method` narrow the question. The
    other keywords overrule the reader's guesses, as in `column_types={"zip": "categorical"}`.
    Raises `InputError`, a `ValueError` that names the cause and the remedy.
    """
    check_keywords(keywords, Keywords)
    check_count("verify", verify, least=0)
    question = question_from(keywords)
    local = LocalTable(frame_or_path, reading_from(target, task, keywords, metric), progress)
    table = local.table
    measure = metric_for(table.task, metric)
    model = starter_model(measure)
    # A bare profile costs nothing, and has a bad question refused before the real one is computed.
    bare = Profile(table.task, table.rows, 1, len(table.classes))
    advise(model, bare, replace(question, top=1), with_code=False)
    source = {"version": "starter", "method": model.chosen, "datasets": model.datasets}

    def ask(question: Question, known: Sequence[Result]) -> Advice:
        boards = leaderboard(known, measure)
        details = advise(model, local.profile, question, known=boards, with_code=False)
        return Advice(details, source, table.layout)  # which writes code when it is asked for

    return local.advice(ask, question, verify)
