"""`fit`, planned from the starter pack, with no server and no database."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from autogrd.options import Keywords, check_keywords, listed, question_from, reading_from
from ranking.fitting.budget import Budget
from ranking.fitting.report import DEFAULT_BUDGET

if TYPE_CHECKING:
    from autogrd.fitting.model import Model


def fit(
    frame_or_path: Any,
    target: str | int,
    metric: Any = None,
    budget: float = DEFAULT_BUDGET,
    threads: int | None = None,
    seed: int = 0,
    *,
    task: str | None = None,
    sample_weight: Any = None,
    holdout: Any = None,
    exposure: str | None = None,
    monotone: Mapping[str, int] | None = None,
    quantile: float | None = None,
    include: str | Sequence[str] = (),
    progress: bool = True,
    **keywords: Unpack[Keywords],
) -> "Model":
    """Build the best model for a table: a pandas or Polars frame, or a file's path.

    A list of them is the table's snapshots, oldest first, and gives one model of them all.

    `metric` is a name or a scikit-learn scorer, and suits the target unless given. `budget` is
    a ceiling in seconds: the search ends sooner when more is unlikely to help. Ctrl-C ends it with
    the best model so far. `sample_weight` is a column's name, or a number for each row.
    `holdout` is labelled rows that nothing is chosen on. The model's score is then that of these.

    `exposure` is a column that the target is in proportion to. `monotone={"age": 1}` lets
    predictions only rise with a column, and -1 only fall. `quantile` predicts that quantile.
    `include` names catalogue entries, or a library such as "catboost", to try in any case.

    The other keywords are those of `recommend`. Raises `InputError`.
    """
    check_keywords(keywords, Keywords)
    allowed, question = Budget(budget, threads), question_from(keywords)
    reading = reading_from(target, task, keywords, metric)
    # The budget pays for loading the libraries too.
    from autogrd.fitting.local import fit_here
    from autogrd.fitting.model import Model
    from ranking.fitting.holdout import with_holdout
    from ranking.fitting.settings import FitSettings
    from ranking.fitting.snapshots.training import read_in_date_order
    from ranking.fitting.training_data import read_training_data
    from ranking.tables import ReadOptions

    options, included = ReadOptions(**reading), tuple(listed(include) or ())
    settings = FitSettings(
        metric, seed, sample_weight, question, exposure, monotone or {}, quantile, included
    )
    if _are_snapshots(frame_or_path):
        training = read_in_date_order(frame_or_path, options, settings, allowed)
    else:
        training = read_training_data(frame_or_path, options, settings)
    training = with_holdout(training, holdout, options, settings)
    return Model(fit_here(training, settings, allowed, progress).predictor)


def _are_snapshots(given: Any) -> bool:
    """A list of records is one table."""
    if not isinstance(given, list | tuple) or not given:
        return False
    return all(isinstance(each, str | os.PathLike) or hasattr(each, "columns") for each in given)
