import io
import json
import pickle
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import autogrd
from autogrd import cli
from ranking.fitting import plan
from tests.client.tables import TARGET, patients

AT_ONCE = 1e-9  # a budget that leaves only the quick linear model, on any machine
AMPLE = {"budget": 3600, "progress": False}


@pytest.fixture(scope="module")
def model():
    return autogrd.fit(patients(200), TARGET, "f1", top=2, **AMPLE)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(cli.autogrd, words, standalone_mode=False)


def test_a_model_is_better_than_chance_and_says_what_it_is(model):
    unseen = patients(500, seed=1)
    assert np.mean(model.predict(unseen) == unseen[TARGET]) > 0.7
    board = model.leaderboard
    assert list(board)[:6] == ["algorithm", "score", "low", "high", "seconds", "weight"]
    assert (board.low <= board.score).all() and (board.score <= board.high).all()
    assert model.importance.idxmax() == "serum_level"
    assert board.algorithm[0] in repr(model) and model._repr_html_().count("<svg") == 2


def test_any_form_of_the_same_rows_gives_the_same_predictions(model, tmp_path):
    frame = patients(40, seed=2)
    frame.to_csv(tmp_path / "german.csv", sep=";", decimal=",", index=False)
    frame.to_parquet(tmp_path / "rows.parquet")
    forms = [
        frame[frame.columns[::-1]].drop(columns=TARGET).assign(extra=1),
        frame.astype(str).set_axis(range(100, 140)),
        frame.assign(ward_number=frame.ward_number.astype(float)),
        pl.from_pandas(frame.astype({"ward_number": int})),
        tmp_path / "german.csv",
        str(tmp_path / "rows.parquet"),
    ]
    for form in forms:
        assert model.predict_proba(form) == pytest.approx(model.predict_proba(frame))


def test_unseen_levels_gaps_and_no_rows_are_predicted_and_an_absent_column_is_named(model):
    frame = patients(5).assign(home_town="Elsewhere", yearly_spend=None, admitted_on=None)
    assert model.predict_proba(frame).sum(axis=1) == pytest.approx(np.ones(5))
    assert model.predict(frame[:0]).shape == (0,) and model.predict_proba(frame[:0]).shape == (0, 2)
    with pytest.raises(autogrd.InputError, match="'home_town'"):
        model.predict(frame.drop(columns="home_town"))


@pytest.mark.parametrize(
    "labels", [(10, 2), (True, False), ("churn", "stay"), (0.5, 1.5), ("01", "02")]
)
def test_labels_come_back_as_they_were_given(labels, tmp_path):
    frame = pd.DataFrame({"x": np.tile([0.0, 9.0], 30) + np.linspace(0, 1, 60), "y": labels * 30})
    reading = {"task": "classification", "positive_class": labels[0]}
    fitted = autogrd.fit(frame, "y", budget=AT_ONCE, progress=False, **reading)
    fitted.save(tmp_path / "model")
    exec(fitted.code(), names := {"frame": frame})
    for each in (fitted, autogrd.load(tmp_path / "model"), names["model"]):
        assert list(map(repr, each.predict(frame[["x"]])[:2].tolist())) == list(map(repr, labels))
        assert each.classes_.tolist() == sorted(labels)
        assert each.classes_[each.predict_proba(frame[["x"]])[0].argmax()] == labels[0]


def test_names_stay_text_in_a_notebook():
    name = "<script>alert(1)</script>"
    frame = patients().rename(columns={"serum_level": name}).replace("cured", name)
    page = autogrd.fit(frame, TARGET, budget=AT_ONCE, progress=False)._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_an_interpretable_model_is_one_algorithm():
    board = autogrd.fit(patients(), TARGET, interpretable=True, top=3, **AMPLE).leaderboard
    assert board.weight.max() == 1


@pytest.mark.parametrize(
    "wrong", [{"budget": 0}, {"budget": "1"}, {"threads": 0}, {"seed": -1}, {"metric": "rmse"}]
)
def test_a_wrong_argument_is_named(wrong):
    with pytest.raises(autogrd.InputError, match=next(iter(wrong))):
        autogrd.fit(patients(), TARGET, **{"budget": AT_ONCE, "progress": False} | wrong)


def test_the_commands_fit_and_then_print_a_line_for_each_row(command):
    patients().to_csv("old.csv", index=False)
    (new := patients(30, seed=1).drop(columns=TARGET)).to_csv("new.csv", index=False)
    fit = ("fit", "old.csv", "--target", TARGET, "--budget", str(AT_ONCE), "-q", "--output")
    assert json.loads(command(*fit, "m", "--json").stdout)["metric"] == "accuracy"
    printed = pd.read_csv(io.StringIO(command("predict", "m", "new.csv", "--probabilities").stdout))
    assert list(printed) == [TARGET, "probability of cured", "probability of relapsed"]
    assert list(printed[TARGET]) == list(autogrd.load("m").predict(new))
    assert "not a model" in str(command("predict", "old.csv", "new.csv").exception)
    assert "overwrite" in str(command(*fit, "old.csv").exception)
    assert "cannot be written" in str(command(*fit, "no/such/folder").exception)


def test_the_estimators_work_in_a_pipeline_and_in_cross_validate():
    frame = patients().dropna()
    scaled = make_pipeline(StandardScaler(), autogrd.AutoGRDClassifier(budget=AT_ONCE))
    found = cross_validate(scaled, frame[["serum_level"]], frame[TARGET], cv=2, scoring="roc_auc")
    assert found["test_score"].min() > 0.7
    X, y = frame.drop(columns="serum_level"), frame.serum_level
    fitted = autogrd.AutoGRDRegressor(budget=AT_ONCE).fit(X, y, sample_weight=np.ones(len(y)))
    assert pickle.loads(pickle.dumps(fitted)).score(X, y) > 0.2


@pytest.mark.slow
@pytest.mark.parametrize("name", ["AutoGRDClassifier", "AutoGRDRegressor"])
def test_the_estimators_pass_scikit_learns_checks(name, monkeypatch):
    """With two quick members, and a clock that stands still: the checks make some eighty fits."""
    every, quick = plan.offered, ("logistic-ridge", "ridge-tuned", "lightgbm-single")
    monkeypatch.setattr(
        plan, "offered", lambda *given: {n: c for n, c in every(*given).items() if n in quick}
    )
    monkeypatch.setattr("ranking.fitting.budget.Budget.spent", 0.0)
    model = getattr(autogrd, name)(budget=3, threads=1)
    checks = check_estimator(model, on_skip=None, on_fail=None)
    assert not {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"}


@pytest.mark.slow
def test_ctrl_c_in_a_shell_saves_the_best_model_so_far(tmp_path):
    patients(20_000).to_csv(tmp_path / "long.csv", index=False)
    words = ["fit", tmp_path / "long.csv", "--target", TARGET, "--output", tmp_path / "m"]
    with subprocess.Popen(
        [sys.executable, "-m", "autogrd", *words, "--budget", "3600"],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as running:
        shown = b""
        while b"Fitting: " not in shown and running.poll() is None:
            shown += running.stderr.read1()
        running.send_signal(signal.SIGINT)
        running.communicate()
    assert running.returncode == 0
    assert "interrupted" in " ".join(autogrd.load(tmp_path / "m").notes)


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.parametrize("upload", [True, False])
def test_a_fit_with_the_team_stores_its_members_scores(client, upload):
    frame = patients(150, seed=40 + upload)
    dataset = client.add_dataset(frame, TARGET, name=f"fitted-{upload}", upload=upload)
    model = client.fit(dataset, "roc_auc", budget=3600, holdout=(test := patients(80, seed=7)))
    assert model.score == pytest.approx(
        roc_auc_score(test[TARGET], model.predict_proba(test)[:, 1])
    )
    assert set(model.predict(frame)) == {"cured", "relapsed"}
    stored = {e.algorithm: e.value for e in client.evaluations(dataset, metric="roc_auc")}
    scored = model.leaderboard.dropna(subset="score")
    assert stored == pytest.approx(dict(zip(scored.algorithm, scored.score, strict=True)))
