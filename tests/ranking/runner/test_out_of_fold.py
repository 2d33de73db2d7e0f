import numpy as np
import pytest
from sklearn import metrics

from ranking.runner.out_of_fold import OutOfFold


def predicted(truth, chances, fold):
    both = np.column_stack([1 - chances, chances])
    return OutOfFold(np.arange(len(truth)), fold, truth, both)


def test_a_metric_that_one_fold_cannot_give_is_computed_over_all_rows():
    random = np.random.default_rng(0)
    fold, chances = np.arange(90) // 30, random.random(90)
    truth = np.where(fold == 0, 0, random.random(90) < chances)

    values, folds = predicted(truth, chances, fold).scores()

    assert values["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert values["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(truth, chances > 0.5)
    )
    assert folds.keys() == {"accuracy", "log_loss"}


def test_the_same_hits_in_other_folds_are_a_tie():
    def accuracy(*hits):
        chances = np.concatenate([np.arange(120) < count for count in hits]).astype(float)
        return predicted(np.ones(600, int), chances, np.arange(600) // 120).scores()[0]["accuracy"]

    spreads = [(97, 98, 96, 99, 96), (100, 95, 97, 97, 97), (90, 99, 99, 99, 99)]

    assert {accuracy(*hits) for hits in spreads} == {0.81}
