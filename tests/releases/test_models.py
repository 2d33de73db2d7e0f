"""A model file that a release saved says and predicts what it did."""

import json
import sys
from pathlib import Path

import pandas as pd
import pytest

import autogrd
from tests.releases.observations import differences, observe_model

STORED = Path(__file__).parent / "stored"
MODELS = [
    # Those with every catalogue entry need CatBoost, which is an extra.
    pytest.param(
        path,
        id=f"{path.parts[-3]}-{path.stem}",
        marks=[pytest.mark.slow] if path.stem.startswith("every-") else [],
    )
    for path in sorted(STORED.glob("*/models/*.autogrd"))
]


def changes_in(model, path):
    then = json.loads(path.with_suffix(".json").read_text())
    return list(differences(then, observe_model(model, pd.read_csv(path.with_name("rows.csv")))))


@pytest.mark.parametrize("path", MODELS)
def test_a_model_opens_whole_and_can_be_saved_again(path, tmp_path):
    model = autogrd.load(path)
    assert not changes_in(model, path)
    compile(model.code(), "the model's code", "exec")

    model.save(tmp_path / "again.autogrd")
    assert not changes_in(autogrd.load(tmp_path / "again.autogrd"), path)


def test_a_model_without_catboost_opens_where_that_is_not_installed(monkeypatch):
    for name in [name for name in sys.modules if name.endswith(".cat_boosting")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "catboost", None)
    path = STORED / "1.1" / "models" / "three-classes.autogrd"
    assert not changes_in(autogrd.load(path), path)


def test_a_model_of_release_1_1_does_what_it_can_and_says_what_needs_a_refit():
    folder = STORED / "1.1" / "models"
    model, rows = autogrd.load(folder / "threshold.autogrd"), pd.read_csv(folder / "rows.csv")
    assert "Fit it again to use drift" in " ".join(str(model).split())
    for call in (model.drift, model.explain, lambda _: model.tune_threshold(recall=0.9)):
        with pytest.raises(autogrd.InputError, match=r"release 1\.1.*Fit it again"):
            call(rows)
    with pytest.raises(autogrd.InputError, match="predict_interval needs"):
        autogrd.load(folder / "time.autogrd").predict_interval(rows)

    chances = model.predict_proba(rows)[:, 1]
    rows[model.target] = (chances > 0.4).astype(int)
    model.tune_threshold(costs=(1, 1), rows=rows)
    model.threshold = 0.4
    assert model.evaluate(rows).score == 1
    explained = model.explain(rows[:2], background=rows[:9])
    assert explained.sum(axis=1).tolist() == pytest.approx(chances[:2])
