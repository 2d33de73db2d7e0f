"""The score that a fit reports is what new rows give, and the model aims at what was asked."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from ranking.fitting.loss import Loss
from ranking.fitting.objective import objective_for
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task
from tests.ranking.fitting.fits import fit, output

BOOSTER, BOTH = ["lightgbm-smooth"], ["lightgbm-smooth", "knn-close"]


def numbers(rows, seed):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, 3)).round(4), columns=[*"abc"]), random


def weak(rows, seed=0):
    frame, random = numbers(rows, seed)
    return frame.assign(y=frame.a + 2 * random.normal(size=rows) > 0)


def accuracy(outcome, frame):
    return np.mean(output(outcome, frame).argmax(axis=1) == frame.y)


def test_rows_that_come_twice_do_not_flatter_the_score_and_the_code_knows_of_them():
    frame = pd.concat([weak(200)] * 2, ignore_index=True)
    outcome = fit(frame, "y", None, BOTH)
    report = outcome.predictor.report
    assert report.low < accuracy(outcome, weak(3000, 1)) < report.high < 0.85
    exec(outcome.predictor.code, names := {"frame": frame})
    assert names["model"].predict_proba(frame) == pytest.approx(output(outcome, frame))


@pytest.mark.slow
def test_the_headline_is_for_new_customers_and_the_model_still_knows_the_old_ones():
    def visits(seed, times):
        people = weak(200, seed).assign(customer_id=[f"c{seed}-{n}" for n in range(200)])
        rows = pd.concat([people] * times).sample(frac=1, random_state=times)
        return rows.assign(hour=np.random.default_rng(times).normal(size=len(rows)))

    outcome = fit(visits(0, 3), "y", None, BOTH)
    report = outcome.predictor.report
    assert report.scored_on == "rows of a new 'customer_id'"
    assert report.low < accuracy(outcome, visits(1, 1)) < report.high < report.random_score
    assert accuracy(outcome, visits(0, 1)) > 0.85
    assert {result.protocol for result in outcome.results()} == {"autogrd-cv-group"}


def test_rows_in_date_order_promise_what_the_next_period_gives():
    frame, random = numbers(700, 0)
    frame["day"] = pd.date_range("2024-01-01", periods=700)
    frame["y"] = frame.a + np.linspace(0, 12, 700) + 0.3 * random.normal(size=700)
    past, future = frame[:600], frame[600:]
    outcome = fit(past, "y", None, BOOSTER)
    seen, report = (
        metrics.root_mean_squared_error(future.y, output(outcome, future)),
        outcome.predictor.report,
    )
    assert report.low < seen < report.high and report.score < report.baseline
    assert fit(past, "y", None, BOOSTER, split="random").predictor.report.high < seen


def test_a_rare_class_is_found_by_default_and_each_member_is_scored_at_its_own_threshold():
    def events(seed):
        frame, random = numbers(3000, seed)
        return frame.assign(y=frame.a + random.logistic(size=3000) > 4.7)

    predictor, new = fit(events(0), "y", None, ["logistic-ridge"]).predictor, events(1)
    found = predictor.blend.predict(predictor.layout.parse(new))
    assert (predictor.report.metric, predictor.report.baseline) == ("balanced_accuracy", 0.5)
    assert metrics.recall_score(new.y, found) > 0.4
    report = fit(events(0), "y", "f1", ["logistic-ridge"]).predictor.report
    assert report.leaderboard[0].score > report.baseline > 0


@pytest.mark.slow
def test_a_fold_with_no_positive_row_does_not_count_as_zero():
    frame, _ = numbers(300, 0)
    frame = frame.assign(site=np.arange(300) // 30, y=np.arange(300) < 90)
    frame["a"] += 10 * frame.y
    report = fit(frame, "y", "f1", ["logistic-ridge"], group_column="site").predictor.report
    assert report.low < report.score == 1


def claims(rows, seed):
    frame, random = numbers(rows, seed)
    return frame.assign(y=random.poisson(np.exp(1.2 * frame.a - 1)).astype(float))


@pytest.mark.parametrize("first", [BOOSTER, ["ridge-tuned"]])
@pytest.mark.parametrize(
    ("metric", "reference"),
    [
        ("mean_poisson_deviance", metrics.mean_poisson_deviance),
        ("rmsle", metrics.root_mean_squared_log_error),
    ],
)
def test_predictions_stay_in_the_metrics_domain(first, metric, reference):
    frame, new = claims(500, 0), claims(4000, 1)
    outcome = fit(frame, "y", metric, first, task=Task.REGRESSION)
    assert reference(new.y, output(outcome, new)) == pytest.approx(
        outcome.predictor.report.score, rel=0.25
    )
    exec(outcome.predictor.code, names := {"frame": frame})
    assert names["model"].predict(new) == pytest.approx(output(outcome, new))


def test_a_pinball_scorer_gives_its_quantile():
    def demand(rows, seed):
        frame, random = numbers(rows, seed)
        return frame.assign(y=frame.a + np.exp(frame.b / 2) * random.normal(size=rows))

    scorer = metrics.make_scorer(metrics.mean_pinball_loss, alpha=0.9, greater_is_better=False)
    outcome, new = fit(demand(800, 0), "y", scorer, BOOSTER), demand(4000, 1)
    covered = new.y <= output(outcome, new)
    assert covered.mean() == pytest.approx(0.9, abs=0.03) and covered[new.b > 0.5].mean() > 0.82


def stock_cost(truth, predicted):
    return np.mean(3 * np.maximum(truth - predicted, 0) + np.maximum(predicted - truth, 0))


@pytest.mark.parametrize(
    ("function", "settings", "loss"),
    [
        (stock_cost, {}, Loss("pinball", 0.75)),
        (metrics.mean_tweedie_deviance, {"power": 1.5}, Loss("deviance", 1.5)),
        (metrics.mean_gamma_deviance, {}, Loss("deviance", 2)),
        (metrics.max_error, {}, Loss("squared")),
    ],
)
def test_the_loss_is_read_from_the_scorer(function, settings, loss):
    scorer = metrics.make_scorer(function, greater_is_better=False, **settings)
    assert objective_for(Task.REGRESSION, scorer).loss == loss


@pytest.mark.parametrize("power", [1, 1.5, 2])
def test_the_deviance_is_scikit_learns(power):
    truth, predicted = np.random.default_rng(0).gamma(2, size=(2, 50))
    expected = metrics.mean_tweedie_deviance(truth, predicted, power=power)
    assert Loss("deviance", power).of_rows(truth, predicted).mean() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("metric", "more", "cause"),
    [
        ("mean_gamma_deviance", {}, "strictly positive"),
        ("max_error", {"sample_weight": np.arange(60)}, "cannot take weights"),
    ],
)
def test_what_a_metric_cannot_score_is_refused_with_the_reason(metric, more, cause):
    with pytest.raises(InputError, match=cause):
        fit(claims(60, 0), "y", metric, BOOSTER, task=Task.REGRESSION, **more)


@pytest.mark.parametrize(("unit", "origin"), [(1e-9, 0), (1, 1e9)])
def test_the_targets_unit_and_origin_change_no_score(unit, origin):
    frame, random = numbers(100, 0)
    y, first = frame.a + random.normal(size=100), ["additive-rich", "tree-small"]
    usual, extreme = (
        [
            row.score
            for row in fit(frame.assign(y=each), "y", None, first).predictor.report.leaderboard
        ]
        for each in (y, origin + unit * y)
    )
    assert np.divide(extreme, unit) == pytest.approx(usual, rel=0.01)
