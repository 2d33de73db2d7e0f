import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, load_wine

from ranking import embed
from ranking.profiles.embedding.inputs import prepare
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task
from tests.ranking.profiles.embedding.plain import (
    brute_force_orbits,
    plain_gcm,
    plain_graph,
    sklearn_leaves,
)

X, Y = (part[::4] for part in load_wine(return_X_y=True))
# Whole numbers from 0 to 1,024 are on the forest's grid, so scikit-learn sees the same target.
AMOUNTS = np.rint(1024 * (X[:, 0] - X[:, 0].min()) / np.ptp(X[:, 0]))


@pytest.mark.slow
@pytest.mark.parametrize(("y", "task"), [(Y, "classification"), (AMOUNTS, "regression")])
def test_the_embedding_equals_the_five_steps_done_plainly(y, task):
    graph = plain_graph(sklearn_leaves(X[:, 1:], y, task, seed=3), seed=3)
    expected = plain_gcm(brute_force_orbits(graph))
    np.testing.assert_allclose(embed(X[:, 1:], y, task, seed=3), expected, atol=1e-12)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("AUTOGRD_THREADS", threads)
        results.append(embed(*load_iris(return_X_y=True), "classification"))
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("names", [["z", "None", "a"], [2.5, -1.0, 0.5], [1, "one", 2.5]])
def test_what_the_classes_are_called_changes_nothing(names):
    labels = pd.Series(names)[Y]
    np.testing.assert_array_equal(
        embed(pd.DataFrame(X), labels, "classification", max_rows=30),
        embed(X, Y, "classification", max_rows=30),
    )


@pytest.mark.parametrize("unit", [1e-300, 1e305, 3.7])
def test_the_targets_unit_changes_nothing(unit):
    np.testing.assert_array_equal(
        embed(X, AMOUNTS * unit, "regression"), embed(X, AMOUNTS, "regression")
    )


def test_one_wild_target_does_not_flatten_the_others():
    wild = np.append(np.arange(len(X) - 1), 1e300)
    _, target = prepare(X, wild, Task.REGRESSION, 2000, 0)
    assert (np.diff(target) > 0).all()


@pytest.mark.parametrize(
    "column",
    [
        [-np.inf, -1e308, 0.5, 0.6, 1e308, np.inf],
        np.arange(6) * 1e-200,
        1.7e18 + 1024 * np.arange(6),
    ],
)
def test_values_that_float32_cannot_hold_keep_their_order(column):
    table = np.append(column, np.nan)[:, None]
    features, _ = prepare(table, np.arange(7) % 2, Task.CLASSIFICATION, 2000, 0)
    np.testing.assert_array_equal(features[:, 0], [0, 1, 2, 3, 4, 5, np.nan])


def test_a_sample_keeps_a_class_of_one_row():
    y = np.append(np.arange(4999) % 2, 2)
    features, target = prepare(np.arange(5000)[:, None], y, Task.CLASSIFICATION, 50, 0)
    assert (len(features), features[-1, 0], target[-1]) == (50, 4999, 2)


@pytest.mark.parametrize(
    ("features", "y", "task"),
    [
        ([[0], [1]], ["a", "b"], "classification"),
        (np.full((20, 3), np.nan), np.arange(20), "regression"),
        (np.ones((20, 1), bool), np.arange(20), "classification"),
        (np.where(X > 50, np.inf, np.where(X < 1, np.nan, X)), Y[:, None], "Classification"),
        (np.arange(3000)[:, None], np.arange(3000) == 0, "regression"),  # constant once sampled
    ],
)
def test_awkward_tables_give_a_correlation_matrix(features, y, task):
    gcm = embed(features, y, task, max_rows=50)
    assert gcm.shape == (15, 15)
    assert (np.abs(gcm) <= 1).all()
    assert (gcm == gcm.T).all()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"task": "clustering"}, "not a task"),
        ({"X": X[:, 0]}, "reshape"),
        ({"X": X[:, :0]}, "1 feature"),
        ({"X": X[:1], "y": Y[:1]}, "2 rows"),
        ({"X": np.full(X.shape, "red")}, "Encode text"),
        ({"X": X + 1j}, "complex"),
        ({"X": sparse.csr_array(X)}, "toarray"),
        ({"y": Y[1:]}, "one value for each"),
        ({"y": np.zeros(len(X))}, "one value only"),
        ({"y": X[:, 0]}, "looks continuous"),
        ({"y": [None, *Y[1:]]}, "missing"),
        ({"y": pd.Series([None, *Y[1:].astype(str)])}, "missing"),
        ({"y": [np.inf, *Y[1:]], "task": "regression"}, "infinite"),
        ({"y": np.array(["a", "b", "c"])[Y], "task": "regression"}, "must be numbers"),
        ({"max_rows": 1}, "max_rows"),
        ({"seed": -1}, "seed"),
        ({"X": np.ones((30_000, 1)), "y": np.arange(30_000) % 2, "max_rows": 10**6}, "too large"),
    ],
)
def test_bad_input_is_refused_by_cause(change, cause):
    with pytest.raises(InputError, match=cause):
        embed(**{"X": X, "y": Y, "task": "classification"} | change)
