"""Find columns that give the target away.

Rows are put in the order of one column. If neighbours then agree on the target almost as well as
they possibly could, that column alone predicts it. Free text has no order, so it is judged by its
words.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ranking.tables.columns.text_leaks import states_outcome
from ranking.tables.ranks import ranks
from ranking.tables.sampling import sample_rows
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

_ROWS = 3000
# The disagreement that may remain, as a share of that between rows in random order. For a
# regression, 0.002 is a rank correlation of about 0.999.
_TOLERANCE = {Task.CLASSIFICATION: 0.02, Task.REGRESSION: 0.002}
_LEAST_EVIDENCE = 14  # neighbours that would disagree by chance


def leak_warnings(
    features: pd.DataFrame, target: np.ndarray, task: Task, classes: Sequence[str]
) -> tuple[str, ...]:
    # Shuffled, or a file sorted by its target would make every column's ties agree.
    rows = np.random.default_rng(0).permutation(sample_rows(target, task, _ROWS, seed=0))
    outcome = target[rows]
    if task == Task.REGRESSION:
        outcome = ranks(outcome)
    if np.count_nonzero(outcome[1:] != outcome[:-1]) < _LEAST_EVIDENCE:
        return ()
    chance = _disagreement(outcome, task).mean()
    allowed = _TOLERANCE[task] * chance
    unavoidable = _disagreement(np.sort(outcome), task).mean()

    leaks = []
    for name, column in features.select_dtypes(exclude="string").items():
        ordered = not isinstance(column.dtype, pd.CategoricalDtype)
        values = (column.to_numpy() if ordered else column.cat.codes.to_numpy())[rows]
        order = np.argsort(values, kind="stable")
        values, costs = values[order], _disagreement(outcome[order], task)
        tied = (values[1:] == values[:-1]) | pd.isna(values[:-1])
        by_level = tied.mean() >= 0.7 and costs[tied].mean() <= allowed
        by_order = ordered and unavoidable <= chance / 5 and costs.mean() <= unavoidable + allowed
        if by_level or by_order:
            leaks.append(str(name))
    stating = [
        str(name)
        for name, column in features.select_dtypes(["string", "category"]).items()
        if name not in leaks and states_outcome(column.iloc[rows], target[rows], classes)
    ]
    causes = [f"the target is predicted almost perfectly by {listed(leaks)} alone"] * bool(leaks)
    causes += [f"the text in {listed(stating)} states the outcome"] * bool(stating)
    return tuple(
        f"Possible leak: {cause}. If such a column gives the answer away, or is not known when you "
        "predict, ignore it."
        for cause in causes
    )


def _disagreement(outcome: np.ndarray, task: Task) -> np.ndarray:
    steps = np.diff(outcome)
    return steps**2 if task == Task.REGRESSION else (steps != 0).astype(float)
