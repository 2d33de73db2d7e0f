"""Submitted predictions score as scikit-learn scores them, in whichever form they come."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_predict, cross_val_score

from ranking.results.result import Result
from ranking.runner.folds import splitter_for
from ranking.runner.submitted import results_of
from ranking.tables import ReadOptions, read_table
from ranking.vocabulary.errors import InputError

ROWS = 120
X = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 2)), columns=["a", "b"])
SIGNAL = X["a"] + np.random.default_rng(1).normal(size=ROWS)
RUN = Result("", "mine", "")
TARGETS = {
    "numbers": (SIGNAL > 0.5).astype(int),
    "flags": SIGNAL > 0.5,
    "rare one sorts first": pd.Series(np.where(SIGNAL > 0.5, "churned", "stayed")),
    "three with spaces": pd.Series(np.array(["big cat", "ant", "dog"])[pd.qcut(SIGNAL, 3, False)]),
    "three numbers": pd.Series(np.array([10, 2, 1])[pd.qcut(SIGNAL, 3, False)]),
}


def table_of(y, **options):
    return read_table(X.assign(y=y), ReadOptions(target="y", **options))


def scored(predictions, table):
    return {each.metric: each.folds for each in results_of(RUN, predictions, table)}


def containers(values, names, folder):
    frame = pd.DataFrame(values)
    named = frame.set_axis(names, axis=1).iloc[:, ::-1]
    yield from (values, values.tolist(), frame, named, pl.from_pandas(named.rename(columns=str)))
    for table, options in [
        (frame, {}),
        (frame, {"index": False}),
        (frame, {"index": False, "header": False}),
        (named, {"index": False}),
    ]:
        table.to_csv(folder / "oof.csv", **options)
        yield folder / "oof.csv"
    named.rename(columns=str).to_parquet(folder / "oof.parquet")
    yield folder / "oof.parquet"


@pytest.mark.parametrize("kind", TARGETS)
def test_labels_and_probabilities_score_as_in_scikit_learn(kind, tmp_path):
    y, model = TARGETS[kind], LogisticRegression()
    table = table_of(y)
    folds, classes = splitter_for(table), np.unique(y).tolist()
    accuracy = cross_val_score(model, X, y, cv=folds)
    loss = -cross_val_score(model, X, y, cv=folds, scoring="neg_log_loss")

    for labels in containers(cross_val_predict(model, X, y, cv=folds), ["prediction"], tmp_path):
        found = scored(labels, table)
        assert found["accuracy"] == pytest.approx(accuracy)
        assert "log_loss" not in found
    matrix = cross_val_predict(model, X, y, cv=folds, method="predict_proba")
    forms = [(matrix, classes)]
    if len(classes) == 2:
        forms += [(matrix[:, 1], [f"{word}{classes[1]}"]) for word in ("", "probability of ")]
    for values, names in forms:
        for probabilities in containers(values, names, tmp_path):
            found = scored(probabilities, table)
            assert found["accuracy"] == pytest.approx(accuracy)
            assert found["log_loss"] == pytest.approx(loss)


def test_rows_that_no_fold_holds_out_need_no_prediction(tmp_path):
    frame = X.assign(day=pd.date_range("2024-01-01", periods=ROWS), y=SIGNAL)
    frame.loc[[3, 70, ROWS - 1], "y"] = np.nan
    table = read_table(frame, ReadOptions(target="y", time_column="day"))
    folds, values = splitter_for(table), np.full(ROWS, np.nan)
    for train, test in folds.split():
        values[test] = LinearRegression().fit(X.iloc[train], SIGNAL[train]).predict(X.iloc[test])
    expected = cross_val_score(LinearRegression(), X, SIGNAL, cv=folds, scoring="r2")

    for predictions in containers(values, ["prediction"], tmp_path):
        assert scored(predictions, table)["r2"] == pytest.approx(expected)
    assert {each.protocol for each in results_of(RUN, values, table)} == {folds.protocol}


def with_fifth(values, fifth):
    return [*values[:4], fifth, *values[5:]]


HALVES, LABELS = [0.5] * ROWS, ["dog"] * ROWS


@pytest.mark.parametrize(
    ("kind", "predictions", "cause"),
    [
        ("numbers", HALVES[1:], "119 rows of predictions, and the table has 120"),
        ("numbers", [*HALVES, 0.5], "121 rows"),
        ("numbers", np.zeros((ROWS, 2, 2)), "one column, or a matrix"),
        ("numbers", "/etc/hostname", "one column, or a matrix"),
        ("numbers", np.full((ROWS, 3), 1 / 3), "each of the 2 classes"),
        ("numbers", with_fifth(HALVES, None), "Row 5 .* no prediction"),
        ("numbers", with_fifth(HALVES, 1.5), "Row 5 .* 1.5, .* from 0 to 1"),
        ("numbers", np.full((ROWS, 2), 0.7), "do not sum to 1"),
        ("three with spaces", with_fifth(LABELS, "{cow}"), "Row 5 .*cow.* none of the classes"),
        ("three with spaces", HALVES, "none of the classes"),
        ("flags", pd.DataFrame({"cat": HALVES, "dog": HALVES}), "columns 'cat', 'dog'"),
        ("rare one sorts first", 1 / (1 + np.exp(-SIGNAL)), "seems to be of 'churned'"),
        ("values", with_fifth(HALVES, np.inf), "Row 5 .* not a finite number"),
        ("values", np.zeros((ROWS, 2)), "2 columns"),
    ],
)
def test_wrong_predictions_are_refused_with_their_cause(kind, predictions, cause):
    with pytest.raises(InputError, match=cause):
        scored(predictions, table_of(TARGETS.get(kind, SIGNAL)))


@pytest.mark.parametrize(
    ("run", "cause"),
    [(Result("", "m", "", protocol="5-fold"), "own folds"), (Result("", "m", "r2", 0.9), "Leave")],
)
def test_other_folds_or_a_stated_score_are_refused(run, cause):
    with pytest.raises(InputError, match=cause):
        results_of(run, HALVES, table_of(SIGNAL))
