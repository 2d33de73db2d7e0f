from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from ranking.fitting.mixture import HeldOut, is_hopeless, mix, nested_predictions
from ranking.fitting.objective import objective_for
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import Metric
from ranking.vocabulary.tasks import Task

RMSE = objective_for(Task.REGRESSION, "rmse")


def held(truth, weights=None, **outputs):
    return HeldOut(truth, weights, np.arange(len(truth)) % 5, outputs)


def both(chances):
    return np.column_stack([1 - chances, chances])


def test_independent_errors_are_weighed_by_their_precision_and_junk_is_left_out():
    truth, a, b, junk = np.random.default_rng(0).normal(size=(4, 5000))
    shares = mix(held(truth, a=truth + a, b=truth + 2 * b, junk=9 * junk), RMSE).shares
    assert shares == pytest.approx({"a": 0.8, "b": 0.2}, abs=0.06)


def test_a_blend_that_does_not_beat_its_best_member_is_not_used():
    """The timid member ranks perfectly. The blend that is best in log loss does not."""
    random = np.random.default_rng(0)
    truth = random.integers(2, size=2000)
    bold = both(expit(4 * truth - 2 + random.normal(scale=2, size=2000)))
    rows = held(truth, bold=bold, timid=both(0.49 + 0.02 * truth))
    assert "bold" in mix(rows, objective_for(Task.CLASSIFICATION, "log_loss")).shares
    assert mix(rows, objective_for(Task.CLASSIFICATION, "roc_auc")).shares == {"timid": 1}


def test_the_reported_score_is_not_the_one_that_the_blend_was_chosen_on():
    """Among forty members that guess, the best guess looks good only where it was picked."""
    accuracy, chosen, reported = objective_for(Task.CLASSIFICATION, "accuracy"), [], []
    for random in map(np.random.default_rng, range(6)):
        guesses = {str(n): both(random.uniform(size=100)) for n in range(40)}
        rows = held(random.integers(2, size=100), **guesses)
        chosen.append(mix(rows, accuracy).score(rows, accuracy))
        reported.append(np.mean(nested_predictions(rows, accuracy)[1] == rows.truth))
    assert np.mean(chosen) > 0.58
    assert np.mean(reported) == pytest.approx(0.5, abs=0.05)


def test_in_time_no_later_fold_chooses_the_weights_of_an_earlier_one():
    truth, noise = np.random.default_rng(0).normal(size=(2, 500))
    rows = replace(held(truth, first=truth + noise, second=truth), is_forward=True)
    early = rows.fold < 2
    spoiled = replace(rows, outputs={**rows.outputs, "second": np.where(early, truth, 9.0)})
    outputs = [nested_predictions(each, RMSE)[0][early] for each in (rows, spoiled)]
    assert np.array_equal(*outputs)


def test_the_threshold_for_balanced_accuracy_is_the_share_of_the_rare_class():
    random = np.random.default_rng(0)
    chances = expit(random.normal(-3.3, 1.5, 20_000))
    truth = (random.uniform(size=20_000) < chances).astype(int)
    rows = held(truth, only=both(chances))
    tuned = mix(rows, objective_for(Task.CLASSIFICATION, "balanced_accuracy"))
    assert tuned.scales[0] == pytest.approx(truth.mean(), rel=0.4)
    assert mix(rows, objective_for(Task.CLASSIFICATION, "accuracy")).scales == 1


def test_a_copy_of_the_blend_is_hopeless_and_an_independent_equal_is_not():
    truth, a, b = np.random.default_rng(0).normal(size=(3, 500))
    rows = held(truth, first=truth + a)
    assert is_hopeless(truth + 1.1 * a, {"first": 1}, rows, RMSE)
    assert not is_hopeless(truth + b, {"first": 1}, rows, RMSE)


@pytest.mark.parametrize(
    ("name", "reference", "of_labels"),
    [
        ("f1", metrics.f1_score, True),
        ("mcc", metrics.matthews_corrcoef, True),
        ("kappa", metrics.cohen_kappa_score, True),
        ("balanced_accuracy", metrics.balanced_accuracy_score, True),
        ("neg_brier_score", metrics.brier_score_loss, False),
        ("auc", metrics.roc_auc_score, False),
    ],
)
def test_weighted_scores_equal_scikit_learns(name, reference, of_labels):
    random = np.random.default_rng(0)
    truth, chances, weights = random.integers(2, size=90), random.random(90), np.arange(90) % 4.0
    objective = objective_for(Task.CLASSIFICATION, name, ["no", "yes"])
    expected = reference(truth, chances > 0.5 if of_labels else chances, sample_weight=weights)
    assert objective.score(truth, both(chances), weights) == pytest.approx(expected)
    assert objective.of_labels == of_labels


def test_a_scorer_sees_the_users_own_labels():
    scorer = metrics.make_scorer(metrics.recall_score, pos_label="churn")
    objective = objective_for(Task.CLASSIFICATION, scorer, ["stay", "churn"])
    assert objective.score(np.array([1, 1, 0]), both(np.array([0.9, 0.1, 0.1]))) == 0.5


def test_a_metric_that_cannot_be_computed_is_refused_with_the_remedy():
    profit = Metric("profit", Task.REGRESSION, True)
    with pytest.raises(InputError, match="make_scorer"):
        objective_for(Task.REGRESSION, profit)
    with pytest.raises(InputError, match="make_scorer"):
        objective_for(Task.REGRESSION, metrics.max_error)
    with pytest.raises(InputError, match="f1 cannot score this target"):
        objective_for(Task.CLASSIFICATION, "f1", ["a", "b", "c"])
