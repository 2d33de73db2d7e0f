import numpy as np
import pytest
from sklearn import metrics

from ranking.runner.scoring import classification_scores, regression_scores


@pytest.mark.parametrize("classes", [2, 4])
def test_classification_scores_equal_scikit_learns(classes):
    random = np.random.default_rng(classes)
    truth = random.integers(classes, size=200)
    votes = random.integers(0, 4, (200, classes)) + np.eye(classes)[truth]  # with ties and zeros
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    ranked = probabilities[:, 1] if classes == 2 else probabilities

    assert classification_scores(truth, predicted, probabilities) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted),
            "f1_macro": metrics.f1_score(truth, predicted, average="macro"),
            "log_loss": metrics.log_loss(truth, probabilities),
            "roc_auc": metrics.roc_auc_score(truth, ranked, multi_class="ovr"),
            "average_precision": metrics.average_precision_score(truth, ranked),
        }
    )


def test_regression_scores_equal_scikit_learns():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 50))

    assert regression_scores(truth, predicted) == pytest.approx(
        {
            "mse": metrics.mean_squared_error(truth, predicted),
            "rmse": metrics.root_mean_squared_error(truth, predicted),
            "mae": metrics.mean_absolute_error(truth, predicted),
            "r2": metrics.r2_score(truth, predicted),
        }
    )


def test_a_score_that_is_undefined_is_absent():
    one_class = classification_scores(np.ones(3, int), np.ones(3, int), np.full((3, 2), 0.5))

    assert "roc_auc" not in one_class


def test_a_weight_of_two_counts_as_two_rows():
    random = np.random.default_rng(0)
    truth, probabilities = random.integers(3, size=40), random.dirichlet([1, 1, 1], 40)
    weights = random.integers(1, 4, size=40)
    given = (truth, probabilities.argmax(axis=1), probabilities)
    repeated = [np.repeat(each, weights, axis=0) for each in given]

    assert classification_scores(*given, weights) == pytest.approx(classification_scores(*repeated))
    assert regression_scores(*given[:2], weights) == pytest.approx(regression_scores(*repeated[:2]))
