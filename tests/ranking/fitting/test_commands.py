"""The commands that use a saved model give what Python gives."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import autogrd
from autogrd.cli import autogrd as command
from tests.ranking.fitting.fits import customers

NEW = customers(300, seed=1).assign(customer_id=range(7000, 7300))


@pytest.fixture
def run(tmp_path):
    def run(name, model, *flags, rows=None):
        if rows is not None:
            rows.to_csv(path := tmp_path / "rows.csv", index=False)
            flags = (path, *flags)
        arguments = list(map(str, [name, model, *flags]))
        return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout

    return run


def test_evaluate_and_drift(run, saved_spend):
    expected = autogrd.load(saved_spend).evaluate(NEW)
    found = json.loads(run("evaluate", saved_spend, "--json", rows=NEW))
    assert (found["score"], found["holds"]) == (pytest.approx(expected.score), True)
    assert "holds" in run("evaluate", saved_spend, rows=NEW)

    assert run("drift", saved_spend, rows=NEW) == "No column has moved from the training rows.\n"
    moved = NEW.assign(plan="gold")
    assert "unseen, such as 'gold': 100% of rows" in run("drift", saved_spend, rows=moved)
    assert len(json.loads(run("drift", saved_spend, "--json", rows=moved))) == 4


def test_predictions_with_intervals_and_reasons_beside_their_ids(run, saved_spend):
    loaded, rows, keep = autogrd.load(saved_spend), NEW[:5], ("--keep", "customer_id")
    printed = run("predict", saved_spend, "--interval", 0.8, "--reasons", 2, *keep, rows=rows)
    found = pd.read_csv(io.StringIO(printed))
    np.testing.assert_allclose(
        found[["spend low", "spend high"]], loaded.predict_interval(rows, 0.8)
    )
    explained = pd.read_csv(io.StringIO(run("explain", saved_spend, *keep, rows=rows)), index_col=0)
    assert explained.index.tolist() == found.customer_id.tolist() == rows.customer_id.tolist()
    np.testing.assert_allclose(explained, loaded.explain(rows), atol=1e-12)
    assert found["reason 1"].tolist() == explained.iloc[:, 1:].abs().idxmax(axis=1).tolist()


@pytest.mark.parametrize("flags", [(), ("--standalone",)])
def test_the_printed_code_builds_the_same_model(run, saved_spend, flags):
    code = run("code", saved_spend, *flags)
    exec(code, names := {"frame": customers(1500)})
    assert ("autogrd.parts" in code) == (not flags)
    np.testing.assert_allclose(names["model"].predict(NEW), autogrd.load(saved_spend).predict(NEW))


def test_a_threshold_is_saved_unless_it_is_only_tried(run, saved_churn, tmp_path):
    path = shutil.copy(saved_churn, tmp_path)
    assert "Lift" in run("threshold", path, "--recall", 0.9, "--dry-run")
    assert saved_churn.read_bytes() == (tmp_path / saved_churn.name).read_bytes()
    found = json.loads(run("threshold", path, "--costs", 1, 9, "--json"))
    assert autogrd.load(path).threshold == found["threshold"] < 0.3
    assert "Above a probability of 0.7," in run("threshold", path, "--set", 0.7)
    assert autogrd.load(path).threshold == 0.7
