"""Exposure, monotone constraints, quantiles, the metrics of pricing, and optional libraries."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from ranking.fitting import storage
from ranking.fitting.budget import Budget
from ranking.fitting.gini import gini
from ranking.fitting.refit import refit
from ranking.tables import ReadOptions
from ranking.vocabulary.errors import InputError
from tests.ranking.fitting.fits import customers, entries, fit, output

BOOSTER = ["lightgbm-smooth"]


def policies(rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"area": random.choice([*"abc"], rows), "age": random.uniform(-2, 2, rows)}
    )
    frame["years"] = random.uniform(0.1, 2, rows)
    return frame.assign(y=random.poisson(frame.years * np.exp(frame.age - 0.5)))


def test_predictions_are_in_proportion_to_the_exposure_and_scored_as_counts():
    frame, new = policies(600, 0), policies(4000, 1)
    outcome = fit(frame, "y", None, BOOSTER, exposure="years")
    report, predicted = outcome.predictor.report, output(outcome, new)
    assert output(outcome, new.assign(years=2 * new.years)) == pytest.approx(2 * predicted)
    assert report.metric == "mean_poisson_deviance"
    assert report.score == pytest.approx(metrics.mean_poisson_deviance(new.y, predicted), rel=0.15)
    assert predicted.sum() == pytest.approx(new.y.sum(), rel=0.15)
    assert list(outcome.predictor.out_of_fold_frame().actual) == list(frame.y)
    exec(outcome.predictor.code, names := {"frame": frame})
    assert names["model"].predict(new) == pytest.approx(predicted)


@pytest.mark.parametrize(
    ("seed", "more"),
    [(0, {}), (1, {"quantile": 0.8}), (2, {"exposure": "years"}), (3, {"task": "classification"})],
)
def test_a_constraint_holds_for_the_whole_blend(seed, more):
    """The truth goes up and down, so nothing but the constraint could make it hold."""
    frame, random = policies(1500, seed), np.random.default_rng(seed)
    sign, wave = random.choice([-1, 1]), 3 + np.sin(3 * frame.age) + random.random(1500)
    frame["y"] = wave > 3.5 if "task" in more else wave + sign * frame.age / 2
    first = [*BOOSTER, "additive-rich", "lightgbm-averaged"]
    outcome = fit(frame[:300], "y", None, first, monotone={"Age": sign}, **more)
    swept = policies(20, 9).loc[np.repeat(range(20), 50)].assign(age=[*np.linspace(-4, 4, 50)] * 20)
    steps = sign * np.diff(output(outcome, swept).reshape(20, 50, -1)[:, :, -1])
    assert steps.min() >= -1e-12 and steps.max() > 0
    if "quantile" in more:
        assert np.mean((frame.y <= output(outcome, frame))[300:]) == pytest.approx(0.8, abs=0.08)


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"exposure": "age"}, "zero or negative"),
        ({"monotone": {"age": 2}}, "1 for rising"),
        ({"monotone": {"salary": 1}}, "not a column"),
        ({"quantile": 90}, "between 0 and 1"),
        ({"include": ("tabnet",)}, "cannot be included"),
    ],
)
def test_a_wrong_setting_is_refused_before_the_search(asked, cause):
    with pytest.raises(InputError, match=cause):
        fit(policies(60, 0), "y", None, BOOSTER, **asked)


def test_gini_is_twice_the_auc_less_one_for_a_target_of_zeros_and_ones():
    random = np.random.default_rng(0)
    truth, scores, weights = (
        random.integers(2, size=99),
        random.integers(9, size=99),
        random.random(99),
    )
    auc = metrics.roc_auc_score(truth, scores, sample_weight=weights)
    assert gini(truth, scores, weights) == pytest.approx(2 * auc - 1)


def test_an_optional_library_is_tried_only_when_asked_for_and_is_then_named():
    frame, first = customers(60), ["catboost-averaged", "logistic-ridge"]
    assert "catboost-single" not in entries(fit(frame, "left", None, first))
    asked = fit(frame, "left", None, first[:1], include=("catboost",)).predictor.report
    assert [row.algorithm for row in asked.members] == ["catboost-single"]
    assert "pip install catboost" in asked.notes[-1]


def test_a_refit_keeps_the_members_weights_and_settings_and_learns_the_new_rows():
    def members(model):
        return [(row.algorithm, row.weight) for row in model.report.members]

    old = fit(policies(200, 0), "y", None, BOOSTER, quantile=0.9, exposure="years").predictor
    storage.write(old, file := io.BytesIO())
    new = policies(300, 1).assign(y=lambda frame: frame.y + 10 * frame.years)
    model = refit(storage.load(file), new, ReadOptions(), Budget(60, 1, int))
    assert members(model) == members(old) and len(model.report.leaderboard) == len(members(old))
    covered = new.y <= model.output(model.layout.parse(new))
    assert covered.mean() == pytest.approx(0.9, abs=0.07) and model.report.rows == 300


def test_a_refit_keeps_a_blend_and_its_threshold(churn):
    model = refit(churn.predictor, customers(120, 3), ReadOptions(), Budget(60, 1, int))
    shares = ({r.algorithm: r.weight for r in m.report.members} for m in (model, churn.predictor))
    assert next(shares) == next(shares) and model.blend.scales == churn.predictor.blend.scales
