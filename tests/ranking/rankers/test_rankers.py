"""The contract that every ranker keeps, and what is special to some."""

from dataclasses import replace

import numpy as np
import pytest
import xgboost
from sklearn.ensemble import RandomForestRegressor

from ranking.advice import storage
from ranking.advice.model import STORED_CLASSES
from ranking.profiles.profile import Profile
from ranking.rankers.evidence import MAX_CANDIDATES, gather
from ranking.rankers.features import features_of
from ranking.rankers.forest import Forest
from ranking.rankers.knowledge import Knowledge
from ranking.rankers.methods import BASELINES, METHODS
from ranking.rankers.registry import RANKERS
from ranking.vocabulary.tasks import Task
from tests.ranking.worlds import (
    ACCURACY,
    LOG_LOSS,
    boards,
    from_scores,
    profile,
    two_kinds,
)

every_method = pytest.mark.parametrize("method", METHODS)


def order(method, knowledge, about, metric=ACCURACY, level="algorithm"):
    evidence = gather(knowledge, metric).at(level)
    [scores] = RANKERS[method](evidence).scores(features_of([about], metric))
    assert np.isfinite(scores).all()
    return [evidence.candidates[column] for column in np.argsort(-scores, kind="stable")]


def test_every_named_method_can_be_fitted():
    assert set(RANKERS) == {*METHODS, *BASELINES}


@pytest.mark.parametrize("method", [name for name in METHODS if name != "average"])
@pytest.mark.parametrize("metric", [ACCURACY, LOG_LOSS], ids=["score", "loss"])
def test_the_winner_depends_on_the_table_in_either_direction_of_metric(method, metric):
    knowledge = two_kinds(metric=metric)

    assert order(method, knowledge, profile("flat"), metric)[0] == "logistic-ridge"
    assert order(method, knowledge, profile("bumpy"), metric, "family")[0] == "boosting"


@every_method
def test_sparse_results_still_put_the_worst_last(method):
    assert order(method, two_kinds(40, missing=0.5), profile("flat"))[-1] == "knn-close"


@every_method
def test_algorithms_that_tie_both_stand_above_a_worse_one(method):
    knowledge = from_scores([{"a": 0.5, "b": 0.9, "c": 0.9}] * 6 + [{"a": 0.7, "b": 0.7, "c": 0.7}])

    assert order(method, knowledge, profile("flat"))[-1] == "a"


@every_method
def test_one_dataset_is_enough_for_an_order(method):
    knowledge = from_scores([{"a": 0.5, "b": 0.9, "c": 0.7}])

    assert order(method, knowledge, profile("bumpy")) == ["b", "c", "a"]


@every_method
def test_a_new_algorithm_with_one_good_result_is_not_ranked_last(method):
    knowledge = from_scores([{"a": 0.5, "b": 0.9}] * 8 + [{"a": 0.5, "b": 0.9, "new": 0.95}])

    assert order(method, knowledge, profile("flat"))[-1] == "a"


@every_method
def test_a_profile_with_nothing_but_its_shape_gets_an_order(method):
    bare = Profile(Task.CLASSIFICATION, 500, 10, 2)

    assert order(method, two_kinds(12), bare)[-1] == "knn-close"


@pytest.mark.parametrize("method", RANKERS)
def test_a_saved_ranker_gives_the_same_scores(method):
    evidence = gather(two_kinds(12), ACCURACY)
    ranker = RANKERS[method](evidence)

    loaded = storage.loads(storage.dumps(ranker, STORED_CLASSES), STORED_CLASSES)

    np.testing.assert_array_equal(
        loaded.scores(evidence.features), ranker.scores(evidence.features)
    )


def test_the_average_ranking_allows_for_the_strength_of_the_rivals():
    # By mean rank, "bully" (mostly first, against "weak") would pass "good" (mostly second).
    boards = [{"best": 0.9, "good": 0.8}] * 12 + [{"good": 0.8, "bully": 0.7}] * 4
    boards += [{"bully": 0.7, "weak": 0.6}] * 12

    assert order("average", from_scores(boards), profile("flat")) == [
        "best",
        "good",
        "bully",
        "weak",
    ]


def test_a_group_weighs_one_however_many_datasets_and_protocols_it_has():
    apart = from_scores([{"a": 0.9, "b": 0.8}] * 3)
    first, second, alone = apart.datasets
    twice = apart.boards[first.key, "accuracy"] | boards({"a": 0.9, "b": 0.8}, "holdout")
    knowledge = Knowledge(
        [first, replace(second, group=first.group), alone],
        {**apart.boards, (first.key, "accuracy"): twice},
        apart.families,
    )

    assert gather(knowledge, ACCURACY).weights.tolist() == [0.25, 0.25, 0.5, 1]


def test_a_forest_as_arrays_predicts_what_scikit_learn_does():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(80, 5)), random.normal(size=(80, 3))
    X[random.random(X.shape) < 0.2] = np.nan
    fitted = RandomForestRegressor(10, random_state=0).fit(X[:60], y[:60])

    np.testing.assert_allclose(
        Forest.of_scikit_learn(fitted).predict(X), fitted.predict(X), atol=1e-6
    )


def test_a_booster_as_arrays_predicts_what_xgboost_does():
    random = np.random.default_rng(0)
    X, y = random.integers(0, 5, (80, 5)).astype(float), random.normal(size=80)
    X[random.random(X.shape) < 0.2] = np.nan
    booster = xgboost.train({"base_score": 0, "nthread": 1}, xgboost.DMatrix(X[:60], y[:60]), 10)

    predicted = Forest.of_xgboost(booster).predict(X)[:, 0]

    np.testing.assert_allclose(predicted, booster.inplace_predict(X), atol=1e-5)


def test_of_too_many_names_those_compared_on_the_most_groups_are_kept():
    junk = {f"a-run-{number}": 0.5 + number / 1e4 for number in range(3 * MAX_CANDIDATES)}

    evidence = gather(from_scores([{"y": 0.9, "z": 0.8}] * 2 + [junk]), ACCURACY)

    assert len(evidence.candidates) == MAX_CANDIDATES
    assert {"y", "z"} < set(evidence.candidates)
