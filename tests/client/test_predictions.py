"""Predictions can be joined to their rows, in Python and in the shell."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import get_scorer

import autogrd
from autogrd.cli import autogrd as command

QUICK = {"budget": 3, "threads": 1, "top": 1, "progress": False}
SIZES = np.random.default_rng(0).uniform(1, 9, 120).round(2)
TABLE = pd.DataFrame(
    {
        "customer_id": range(1000, 1120),
        "size": SIZES,
        "seen": pd.date_range("2024-01-01", periods=120)[np.argsort(SIZES % 1)],
        "result": np.where(SIZES > 5, "+ve", "-ve"),
    }
)
NEW = "size,seen,note\n8.5,2024-02-01,=1+1\n\n1.5,2024-02-02,b\n"


@pytest.fixture(scope="module")
def model():
    return autogrd.fit(TABLE, "result", **QUICK)


@pytest.fixture
def predict(model, tmp_path):
    model.save(saved := tmp_path / "model.autogrd")

    def predict(content, *flags):
        (path := tmp_path / "new.csv").write_text(content)
        return CliRunner().invoke(command, ["predict", str(saved), str(path), *flags])

    return predict


def test_a_frames_predictions_keep_its_index_and_identifiers(model):
    rows = TABLE.iloc[[SIZES.argmax(), SIZES.argmin(), SIZES.argmax()]]

    found = model.predictions(rows, keep="result")

    assert list(found)[:3] == ["customer_id", "result (input)", "result"]
    assert found.index.equals(rows.index) and found.customer_id.equals(rows.customer_id)
    assert found.result.tolist() == ["+ve", "-ve", "+ve"]
    probabilities = found[[f"probability of {label}" for label in model.classes_]]
    np.testing.assert_allclose(probabilities, model.predict_proba(rows))
    assert list(model.predictions(rows[:0], keep="result")) == list(found)


def test_a_files_predictions_merge_with_what_pandas_loads(model, tmp_path):
    TABLE.to_csv(path := tmp_path / "new.csv", index=False)
    assert len(pd.read_csv(path).merge(model.predictions(path), on="customer_id")) == len(TABLE)
    path.write_text(NEW)
    assert model.predictions(path).line.tolist() == [2, 4]


def test_a_warning_points_at_the_callers_line(model):
    with pytest.warns(UserWarning, match="'size' is far out") as heard:
        model.predict(TABLE.assign(size=SIZES * 100))
    assert heard[0].filename == __file__


def test_the_command_prints_keys_only_when_asked(predict):
    assert predict(NEW).stdout == "result\n+ve\n-ve\n"
    kept = predict(NEW, "--keep", "line", "--keep", "note")
    assert kept.stdout == "line,note,result\n2,=1+1,+ve\n4,b,-ve\n"


def test_the_command_refuses_with_its_flag_and_warns_on_standard_error(predict):
    content = "size,seen\n-9,02/03/2024\n"

    refused = predict(content)
    settled = predict(content, "--month-first", "--missing", "-9")

    assert "--day-first or --month-first" in str(refused.exception) and not refused.stdout
    assert settled.stderr.startswith("Warning: 'size' is empty")
    assert len(settled.stdout.splitlines()) == 2


@pytest.mark.parametrize("metric", ["rmse", "neg_mean_absolute_error", get_scorer("r2")])
def test_a_metric_settles_the_task_of_ratings(metric):
    ratings = TABLE.assign(result=SIZES.round())
    assert autogrd.fit(ratings, "result", metric, **QUICK | {"budget": 0.5}).task == "regression"
