import ast

import numpy as np
import pytest
from sklearn import metrics

import autogrd
from autogrd import InputError
from tests.ranking.fitting.fits import customers, reloaded

NEW = customers(1500, seed=1)
TRUTH = NEW.left == "yes"


@pytest.fixture
def loaded(saved_churn):
    return autogrd.load(saved_churn)


def test_a_threshold_takes_effect_everywhere_and_is_saved(loaded, tmp_path):
    chances, before = loaded.predict_proba(NEW)[:, 1], loaded.score
    loaded.threshold = 0.04
    for each in (loaded, reloaded(loaded, tmp_path)):
        assert each.threshold == 0.04
        np.testing.assert_array_equal(each.predict(NEW) == "yes", chances > 0.04)
        np.testing.assert_array_equal(each.predictions(NEW).left == "yes", chances > 0.04)
        held = each.out_of_fold
        assert ((held.prediction == "yes") == (held["probability of yes"] > 0.04)).all()
        f1 = metrics.f1_score(held.actual, held.prediction, average="macro")
        assert each.score == pytest.approx(f1, abs=0.01) and each.score < before
        assert "scales=[0.04, 0.96]" in ast.unparse(ast.parse(each.code()))


@pytest.mark.parametrize("value", [-0.1, 20, float("nan"), "0.2", None, True])
def test_what_is_no_probability_is_refused(loaded, value):
    with pytest.raises(InputError, match="from 0 to 1"):
        loaded.threshold = value


def test_a_regression_model_has_no_threshold_to_set(saved_spend):
    with pytest.raises(InputError, match="two classes"):
        autogrd.load(saved_spend).threshold = 0.2


@pytest.mark.parametrize("aim", ["precision", "recall"])
def test_a_tuned_threshold_gives_what_was_asked_on_new_rows(loaded, aim):
    point = loaded.tune_threshold(**{aim: 0.9})
    assert loaded.threshold == point.threshold
    assert 0.9 <= getattr(point, aim) < 0.905
    assert loaded.evaluate(NEW).metrics[aim] == pytest.approx(0.9, abs=0.05)
    point = loaded.tune_threshold(**{aim: 0.9}, rows=NEW)
    assert loaded.evaluate(NEW).metrics[aim] == pytest.approx(getattr(point, aim))


def test_costs_give_nearly_the_cheapest_threshold(loaded):
    chances = loaded.predict_proba(NEW)[:, 1]

    def cost(threshold):
        return np.mean(np.where(chances > threshold, 2 * ~TRUTH, 18 * TRUTH))

    point = loaded.tune_threshold(costs=(2, 18))
    assert cost(loaded.threshold) < 1.1 * min(map(cost, np.linspace(0, 1, 200)))
    assert point.cost == pytest.approx(cost(loaded.threshold), rel=0.2)


def test_costs_follow_the_rows_where_the_probabilities_are_wrong(loaded):
    rows = NEW.assign(left=np.where(loaded.predict_proba(NEW)[:, 1] > 0.8, "yes", "no"))
    assert loaded.tune_threshold(costs=(1, 1), rows=rows).threshold == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "Give one of"),
        ({"precision": 0.5, "recall": 0.5}, "Give one of"),
        ({"recall": 80}, "such as 0.8"),
        ({"costs": (1, -1)}, "two numbers above 0"),
        ({"costs": 5}, "two numbers above 0"),
        ({"precision": 0.9, "rows": NEW.assign(left=np.where(TRUTH, "no", "yes"))}, "The most is"),
    ],
)
def test_an_aim_that_cannot_be_met_changes_nothing(loaded, asked, message):
    before = loaded.threshold
    with pytest.raises(InputError, match=message):
        loaded.tune_threshold(**asked)
    assert loaded.threshold == before


def test_the_trade_off_and_the_lift_agree_with_the_rows(loaded):
    chances = loaded.predict_proba(NEW)[:, 1]
    for point in loaded.trade_off(NEW)[::40].itertuples():
        assert point.precision == pytest.approx(TRUTH[chances > point.threshold].mean())
        assert point.recall == pytest.approx((chances > point.threshold)[TRUTH].mean())
    lift, top = loaded.lift(NEW), TRUTH[np.argsort(-chances)[:150]]
    assert lift.lift[1] == pytest.approx(top.mean() / TRUTH.mean())
    assert lift.captured[10] == 1
