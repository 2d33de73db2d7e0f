import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import autogrd
from autogrd.advice import Advice
from ranking.advice import advice as plain
from ranking.runner.folds import splitter_for
from ranking.tables import ReadOptions, read_table
from ranking.vocabulary.metrics import METRICS
from tests.client.tables import LDA, TARGET, patients

FRAME = patients()
X, Y = FRAME.drop(columns=TARGET), FRAME[TARGET]
PICK = plain.AlgorithmPick("<b>ours</b>", "svm", 1, None, None, None, None, *[False] * 3, "", None)


@pytest.fixture(scope="module")
def advice():
    return autogrd.recommend(FRAME, target=TARGET)


def test_the_table_is_ranked_best_first(advice):
    assert len(advice.table) > 10
    assert advice.table["score"].is_monotonic_decreasing
    assert advice.families["score"].is_monotonic_decreasing
    assert (advice.task, advice.metric) == ("classification", "accuracy")


def test_the_estimator_is_unfitted_and_learns_from_the_raw_frame(advice):
    with pytest.raises(NotFittedError):
        advice.estimator().predict(X)
    fresh = patients(seed=1)
    assert advice.estimator().fit(X, Y).score(fresh.drop(columns=TARGET), fresh[TARGET]) > 0.65


def test_the_code_builds_the_same_model(advice):
    exec(advice.code(), namespace := {})
    np.testing.assert_array_equal(
        namespace["model"].fit(X, Y).predict(X), advice.estimator().fit(X, Y).predict(X)
    )


def test_a_polars_frame_and_a_path_give_the_same_advice(advice, tmp_path):
    frame = FRAME.assign(ward_number=FRAME.ward_number.astype(str).astype("category"))
    frame.to_parquet(path := tmp_path / "patients.parquet")
    for source in (pl.from_pandas(frame), path):
        pd.testing.assert_frame_equal(autogrd.recommend(source, TARGET).table, advice.table)


@pytest.mark.slow
def test_verifying_measures_the_best_picks_as_scikit_learn_would(capsys):
    # A randomised model's score also depends on the order in which the classes are numbered.
    exact = {"families": ["logistic-regression"]}
    advice = autogrd.recommend(FRAME, TARGET, **exact)
    verified = autogrd.recommend(FRAME, TARGET, verify=2, **exact)
    measured = verified.table.dropna(subset="measured").set_index("algorithm")["measured"]
    assert set(measured.index) == set(advice.table["algorithm"][:2])
    name, folds = measured.index[0], splitter_for(read_table(FRAME, ReadOptions(TARGET)))
    expected = cross_val_score(advice.estimator(name), X, Y, cv=folds).mean()
    assert measured[name] == pytest.approx(expected)
    assert f"Verifying: {name}" in capsys.readouterr().err
    assert "Measured accuracy" in str(verified)


def test_regression_takes_filters_and_columns_that_are_numbered():
    frame = FRAME.set_axis(range(6), axis=1)
    found = autogrd.recommend(frame, 1, metric="MAE", top=2, interpretable=True, progress=False)
    assert (found.task, found.metric) == ("regression", "mae")
    assert list(found.table["interpretable"]) == [True, True]
    assert found.estimator().fit(frame.drop(columns=1), frame[1]).predict(frame).shape == (120,)


def test_a_terminal_and_a_notebook_show_the_picks_and_reasons(advice):
    for shown in (repr(advice), advice._repr_html_()):
        assert advice.table["algorithm"][0] in shown
        assert "Why" in shown


def test_names_are_escaped_and_only_catalogue_algorithms_are_built():
    runnable = replace(PICK, name=LDA, runnable=True)
    details = plain.AdviceDetails(
        "classification", METRICS[0].name, "auto", True, (), (PICK, runnable)
    )
    advice = Advice(details, None, None)
    assert "&lt;b&gt;ours" in advice._repr_html_()
    assert "LinearDiscriminantAnalysis" in repr(advice.estimator()[-1])
    with pytest.raises(autogrd.InputError, match="not in the catalogue"):
        advice.estimator(PICK.name)


def test_advice_without_evidence_prints_its_note_and_builds_nothing():
    advice = Advice(
        plain.AdviceDetails("regression", "rmse", "auto", False, notes=("Add some.",)), None, None
    )
    assert advice.table.empty
    assert "Add some." in str(advice)
    assert "Add some." in advice._repr_html_()
    with pytest.raises(autogrd.InputError, match="Add some"):
        advice.code()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target": "outcome"}, TARGET),
        ({"target": Y}, "name of a column"),
        ({"frame_or_path": X.to_numpy()}, "not a table"),
        ({"task": "ranking"}, "not a task"),
        ({"metric": "rmse"}, "regression metric"),
        ({"method": "magic"}, "not a method"),
        ({"families": ["trees"]}, "not a classification family"),
        ({"verify": -1}, "at least 0"),
        ({"top": 0}, "at least 1"),
    ],
)
def test_bad_input_is_refused_before_any_work(change, cause, capsys):
    with pytest.raises(autogrd.InputError, match=cause):
        autogrd.recommend(**{"frame_or_path": FRAME, "target": TARGET} | change)
    assert not capsys.readouterr().err


def test_a_misspelt_keyword_is_not_ignored():
    with pytest.raises(TypeError, match="time_colum'"):
        autogrd.recommend(FRAME, TARGET, time_colum="admitted_on")


@pytest.mark.slow
def test_the_client_needs_no_science_and_advice_needs_no_django(tmp_path):
    FRAME.to_csv(tmp_path / "patients.csv", index=False)
    script = f"""
import sys, autogrd
autogrd.Client("http://127.0.0.1:1", "secret")
assert not {{"sklearn", "pandas", "numba"}} & sys.modules.keys()
import autogrd.client.recommendations
assert not {{"sklearn", "numba"}} & sys.modules.keys()
autogrd.recommend("patients.csv", "{TARGET}").code()
assert not {{"django", "celery", "sklearn", "xgboost", "scipy.stats"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
