"""`fit`, planned from the starter pack, with no server and no database."""

from typing import TYPE_CHECKING, Any, Unpack

from autogrd.options import Keywords, check_keywords, question_from, reading_from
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
    progress: bool = True,
    **keywords: Unpack[Keywords],
) -> "Model":
    """Build the best model for a table: a pandas or Polars frame, or a file's path.

    `metric` is a name or a scikit-learn scorer, and is accuracy or RMSE unless given. `budget` is
    a ceiling in seconds: the search ends sooner when more is unlikely to help. Ctrl-C ends it with
    the best model so far. `sample_weight` is a column's name, or a number for each row.
    `holdout` is labelled rows that nothing is chosen on. The model's score is then that of these.

    The other keywords are those of `recommend`. Raises `InputError`.
    """
    check_keywords(keywords, Keywords)
    allowed, question = Budget(budget, threads), question_from(keywords)
    reading = reading_from(target, task, keywords, metric)
    # The budget pays for loading the libraries too.
    from autogrd.fitting.local import fit_here
    from autogrd.fitting.model import Model
    from ranking.fitting.holdout import read_holdout, report_on_holdout
    from ranking.fitting.settings import FitSettings
    from ranking.fitting.training_data import read_training_data
    from ranking.tables import ReadOptions

    settings = FitSettings(metric, seed, sample_weight, question)
    training = read_training_data(frame_or_path, options := ReadOptions(**reading), settings)
    held = (
        None if holdout is None else read_holdout(holdout, training.table, options, sample_weight)
    )
    predictor = fit_here(training, settings, allowed, progress).predictor
    if held:
        report_on_holdout(predictor, held)
    return Model(predictor)
