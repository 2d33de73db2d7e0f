import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import autogrd
from autogrd import InputError
from ranking.fitting import storage
from ranking.fitting.evaluation import evaluate
from tests.ranking.fitting.fits import customers, model, reloaded

NEW = customers(600, seed=1)
QUICK = ["additive-rich"]


def test_a_loaded_classifier_scores_as_scikit_learn_does(saved_churn):
    loaded = autogrd.load(saved_churn)
    found, truth, said = loaded.evaluate(NEW), NEW.left == "yes", loaded.predict(NEW) == "yes"
    assert found.score == pytest.approx(metrics.f1_score(truth, said, average="macro"))
    assert found.low < found.score < found.high
    constants = [metrics.f1_score(truth, [guess] * 600, average="macro") for guess in (0, 1)]
    assert found.baseline == pytest.approx(max(constants))
    chances = loaded.predict_proba(NEW)[:, 1]
    assert found.metrics["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, chances))
    assert found.metrics["recall"] == pytest.approx(metrics.recall_score(truth, said))
    assert found.holds is True
    assert json.loads(json.dumps(asdict(found)))["promised"] == loaded.score


def test_the_promise_fails_only_where_the_model_is_clearly_worse(saved_spend):
    loaded = autogrd.load(saved_spend)
    assert loaded.evaluate(NEW.assign(spend=NEW.spend + 1)).holds is False
    assert loaded.evaluate(NEW.assign(spend=loaded.predict(NEW))).holds is True
    assert sum(loaded.evaluate(NEW[n : n + 3]).holds for n in range(0, 60, 3)) >= 18
    assert loaded.evaluate(NEW, metric="mae").holds is None


@pytest.mark.slow
def test_the_interval_is_as_wide_as_the_standard_error_says(saved_spend):
    loaded = autogrd.load(saved_spend)
    for rows in (NEW, pd.concat([NEW] * 25)):
        errors, found = np.abs(rows.spend - loaded.predict(rows)), loaded.evaluate(rows, "mae")
        assert found.high - found.low == pytest.approx(2 * 1.96 * errors.sem(), rel=0.2)


def test_copies_within_a_group_do_not_narrow_the_interval():
    frame = customers().assign(shop=np.arange(400) // 4)
    fitted = model(frame, "spend", "mae", QUICK, group_column="shop")
    once = NEW[:80].assign(shop=np.arange(80))
    found, repeated = fitted.evaluate(once), fitted.evaluate(once.loc[once.index.repeat(9)])
    assert repeated.high - repeated.low == pytest.approx(found.high - found.low, rel=0.05)


def test_a_subset_of_typed_rows_is_scored_alone(saved_churn):
    predictor = storage.load(saved_churn)
    subset = predictor.labelled_rows(NEW).take(np.arange(600) % 3 == 0)
    assert evaluate(predictor, subset) == autogrd.load(saved_churn).evaluate(NEW[::3])


def test_rows_without_a_known_class_are_left_out_and_counted(saved_churn):
    loaded, rows = autogrd.load(saved_churn), NEW.copy()
    rows.loc[:12, "left"] = None
    with pytest.warns(UserWarning, match="Left out"):
        found = loaded.evaluate(rows)
    assert (found.rows, found.score) == (587, loaded.evaluate(NEW[13:]).score)
    assert "Left out 13 rows" in str(found)
    with pytest.raises(InputError, match="No row has a value in 'left'"):
        loaded.evaluate(NEW.assign(left=None))
    with pytest.raises(InputError, match="'left'"):
        loaded.evaluate(NEW.drop(columns="left"))


@pytest.mark.parametrize(
    "labels", [(0, 1), (False, True), (1.5, 2.5), ("007", "7"), ("b", "a"), ("N", "Y")], ids=str
)
def test_labels_of_any_kind_are_matched_in_frames_and_files(labels, tmp_path):
    frame = customers(120)
    frame["left"] = frame.left.map(dict(zip(["no", "yes"], labels, strict=True)))
    fitted = model(frame, "left", "accuracy", QUICK)
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    right = (fitted.predict(frame) == frame.left).mean()
    assert fitted.evaluate(frame).score == fitted.evaluate(path).score == pytest.approx(right)


def test_a_class_that_the_model_lacks_is_named():
    frame = customers(120).assign(left=lambda rows: rows.left.map({"no": "kept", "yes": "lost"}))
    fitted = model(frame, "left", "accuracy", QUICK)
    with pytest.warns(UserWarning, match="3 rows of a class that the model cannot predict: 'sued'"):
        assert fitted.evaluate(frame.assign(left=["sued"] * 3 + ["LOST"] * 117)).rows == 117
    with pytest.raises(InputError, match="not among the model's classes"):
        fitted.evaluate(frame.assign(left=1))


def test_one_class_has_no_roc_auc_but_the_other_metrics(saved_churn):
    found = autogrd.load(saved_churn).evaluate(NEW[NEW.left == "no"], "roc_auc")
    assert (found.score, found.holds) == (None, None)
    assert found.metrics["accuracy"] > 0.5


def test_a_scikit_learn_scorer_is_saved_with_its_arguments(tmp_path):
    scorer = metrics.make_scorer(metrics.mean_pinball_loss, greater_is_better=False, alpha=0.9)
    loaded = reloaded(model(customers(), "spend", scorer, ["lightgbm-smooth"]), tmp_path)
    expected = metrics.mean_pinball_loss(NEW.spend, loaded.predict(NEW), alpha=0.9)
    assert loaded.evaluate(NEW).score == pytest.approx(expected)


def test_a_users_own_scorer_is_asked_for_even_under_a_known_name(tmp_path):
    def mae(truth, predicted):
        return np.abs(truth - predicted).max()

    scorer = metrics.make_scorer(mae, greater_is_better=False)
    loaded = reloaded(fitted := model(customers(), "spend", scorer, QUICK), tmp_path)
    with pytest.raises(InputError, match="Pass that scorer"):
        loaded.evaluate(NEW)
    assert loaded.evaluate(NEW, scorer) == fitted.evaluate(NEW)


def test_the_fits_weight_column_weighs_new_rows_too(tmp_path):
    frame, rows = (each.assign(w=np.arange(len(each)) % 5) for each in (customers(), NEW))
    loaded = reloaded(model(frame, "spend", "mae", QUICK, sample_weight="w"), tmp_path)
    expected = metrics.mean_absolute_error(rows.spend, loaded.predict(rows), sample_weight=rows.w)
    assert loaded.evaluate(rows).score == pytest.approx(expected)
    assert loaded.evaluate(NEW).holds is None
    assert loaded.evaluate(NEW, sample_weight=rows.w) == loaded.evaluate(rows)


def test_with_an_exposure_the_constant_guess_is_a_rate():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.normal(size=200), "years": random.uniform(0.1, 5, 200)})
    frame["claims"] = random.poisson(3 * frame.years)
    fitted = model(frame, "claims", None, ["lightgbm-smooth"], task="regression", exposure="years")
    guess = frame.years * frame.claims.sum() / frame.years.sum()
    expected = metrics.mean_poisson_deviance(frame.claims, guess)
    assert fitted.evaluate(frame).baseline == pytest.approx(expected)


def test_a_paired_comparison_sees_what_the_two_intervals_hide(saved_spend):
    first = autogrd.load(saved_spend)
    second = model(customers(1500).drop(columns="plan"), "spend", "rmse", QUICK)
    rows = NEW[:300]
    found, ours, theirs = first.compare(second, rows), first.evaluate(rows), second.evaluate(rows)
    assert ours.high > theirs.low
    assert found.is_better
    assert found.gain == pytest.approx(theirs.score - ours.score)
    assert second.compare(first, rows).is_worse
    assert not first.compare(first, rows).is_better


def test_models_are_compared_whichever_class_each_calls_positive(saved_churn):
    other = model(customers(), "left", "accuracy", QUICK, positive_class="no")
    found = autogrd.load(saved_churn).compare(other, NEW, "roc_auc")
    assert found.second == pytest.approx(
        metrics.roc_auc_score(NEW.left, other.predict_proba(NEW)[:, 1])
    )


@pytest.mark.slow
def test_a_holdout_gives_the_score_and_changes_nothing_else(tmp_path):
    frame, asked = customers(150).drop(columns="left"), {"top": 1, "budget": 600, "progress": False}
    harder = NEW.assign(spend=NEW.spend + 3)
    plain = autogrd.fit(frame, "spend", **asked)
    loaded = reloaded(autogrd.fit(frame, "spend", holdout=harder, **asked), tmp_path)
    np.testing.assert_array_equal(loaded.predict(NEW), plain.predict(NEW))
    assert loaded.holdout == plain.evaluate(harder)
    assert loaded.score == loaded.holdout.score
    assert "does not hold" in " ".join(str(loaded).split())

    leaked = autogrd.fit(frame, "spend", holdout=pd.concat([frame[:50], NEW[:50]]), **asked)
    assert "50% of the holdout's rows are also training rows" in leaked.notes[-1]
    with pytest.raises(InputError, match=r"holdout cannot be used.*'spend'"):
        autogrd.fit(frame, "spend", holdout=NEW.drop(columns="spend"), **asked)
