from types import SimpleNamespace

import numpy as np
import pytest

from autogrd import InputError
from autogrd.client.trackers.history import LoggedValue, MetricHistory, checked_answers

FOLDS = [0.7, 0.61, 0.8, 0.7, 0.9]


def history(values, stepped=True, higher=True, **params):
    logged = [LoggedValue(value, n * stepped, n) for n, value in enumerate(values)]
    run = SimpleNamespace(info=SimpleNamespace(end_time=999), data=SimpleNamespace(params=params))
    return MetricHistory.of("score", logged, run, higher)


@pytest.mark.parametrize(
    ("logged", "answer"),
    [
        (history([0.7, 0.7], stepped=False), "last"),
        (history([0.775, 0.975], stepped=False), None),
        (history(FOLDS), None),
        (history(FOLDS, n_splits="5"), "folds"),
        (history(FOLDS, stepped=False, cv="5"), "folds"),
        (history(FOLDS, epochs="5"), "last"),
        (history(FOLDS, epochs="50"), None),
        (history(FOLDS, epochs="5", n_folds="5"), None),
        (history(1 - 1 / np.sqrt(np.arange(2, 52))), "last"),
        (history(np.random.default_rng(0).uniform(0.7, 0.9, 50)), None),
    ],
)
def test_a_history_is_read_unasked_only_where_the_run_shows_what_it_is(logged, answer):
    assert logged.evident_answer() == answer


def test_the_best_of_a_loss_is_its_lowest_that_is_a_number():
    assert history([float("nan"), 3, 2, 4], higher=False).score("best") == (2, [])


def test_an_unknown_answer_is_refused_with_the_choices():
    with pytest.raises(InputError, match="folds, last"):
        checked_answers({"accuracy": "mean"})
