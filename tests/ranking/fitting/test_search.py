import itertools
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from autogrd.fitting.local import fit_here
from ranking.catalogue import find_configuration
from ranking.catalogue.calls import Module, build
from ranking.catalogue.columns import Columns
from ranking.catalogue.recipe import Recipe
from ranking.fitting.assembly import fit_model
from ranking.fitting.budget import Budget
from ranking.fitting.prior_knowledge import PriorKnowledge, TeamRecipe
from ranking.fitting.settings import FitSettings
from ranking.runner import sandbox
from ranking.runner.cross_fit import FoldData
from ranking.runner.fit_cache import FitCache
from ranking.runner.runner import Runner
from ranking.vocabulary.errors import InputError
from tests.ranking.fitting.fits import Expectations, customers, entries, fit, output, read

BOUND = "The budget ended the search. More time may give a better model."
LINEAR = ["logistic-ridge", "lda-shrinkage"]


def fail_on(monkeypatch, model, error):
    """Raise `error` wherever a model of that class is to be fitted."""
    real = FoldData.fit

    def call(self, task, *more):
        if task.recipe.model.maker.name == model:
            raise error
        return real(self, task, *more)

    monkeypatch.setattr(FoldData, "fit", call)


def test_the_reported_interval_holds_the_score_on_unseen_rows(churn):
    unseen, report = (
        customers(3000, seed=1).assign(joined=customers().joined[200]),
        churn.predictor.report,
    )
    assert report.low < log_loss(unseen.left, output(churn, unseen)) < report.high < np.log(2)
    assert sum(entry.weight for entry in report.leaderboard) == pytest.approx(1)
    assert np.sum(report.confusion) == sum(rows for *_, rows in report.calibration) == 400


def test_importance_follows_the_truth(churn):
    importance = dict(churn.predictor.full_report().importance)
    assert next(iter(importance)) == "tenure"
    assert importance["tenure"] > 3 * importance["plan"] > 3 * abs(importance["noise"])


@pytest.mark.parametrize(
    ("target", "metric", "first", "reading"),
    [
        ("left", "balanced_accuracy", ["lightgbm-smooth", "logistic-ridge"], {}),
        ("spend", "mae", ["lightgbm-smooth", "ridge-tuned"], {"time_column": "joined"}),
        ("spend", "rmse", ["lightgbm-smooth"], {"sample_weight": "w", "group_column": "shop"}),
    ],
)
def test_the_code_builds_the_same_model(target, metric, first, reading):
    frame = customers(200).assign(w=np.arange(200) % 3, shop=np.arange(200) % 20)
    outcome, names = fit(frame, target, metric, first, **reading), {"frame": frame}
    assert (
        "import autogrd" not in outcome.predictor.code and "ranking" not in outcome.predictor.code
    )
    exec(outcome.predictor.code, names)
    pasted = names["model"]
    assert pasted[-1].output(pasted[0].transform(frame)) == pytest.approx(output(outcome, frame))
    typed = outcome.predictor.layout.parse(frame)
    assert list(pasted.predict(frame)) == pytest.approx(
        list(outcome.predictor.blend.predict(typed))
    )


@pytest.mark.slow
def test_a_seed_gives_the_same_model_on_any_number_of_threads():
    def predictions(threads, seed):
        budget, first = Budget(60, threads, clock=lambda: 0), ["lightgbm-smooth", *LINEAR]
        return output(fit(frame, "left", None, first, budget=budget, seed=seed), frame)

    frame = customers(150)
    assert np.array_equal(predictions(1, 7), predictions(3, 7))
    assert not np.array_equal(predictions(1, 7), predictions(1, 8))


def test_a_loser_is_dropped_early_and_has_no_score():
    frame = customers(1500).assign(tenure=lambda f: f.spend)[["tenure", "noise", "spend"]]
    frame["tenure"] += np.random.default_rng(0).normal(scale=0.01, size=1500)
    outcome = fit(frame, "spend", None, ["ridge-tuned", "bayesian-linear", "tree-small"])
    loser = entries(outcome)["tree-small"]
    assert (loser.status, loser.score, loser.weight) == ("dropped", None, 0)
    assert "tree-small" not in {result.algorithm for result in outcome.results()}


@pytest.mark.parametrize(
    ("error", "status"), [(MemoryError, "out-of-memory"), (KeyError, "failed")]
)
def test_a_member_that_fails_is_listed_and_the_rest_go_on(monkeypatch, error, status):
    fail_on(monkeypatch, "LogisticRegression", error)
    found = entries(fit(customers(100), "left", None, LINEAR))
    assert found["logistic-ridge"].status == status
    assert error.__name__ in found["logistic-ridge"].note
    assert found["lda-shrinkage"].status == "ok"


@pytest.mark.parametrize("during", ["the profile", *LINEAR, "blending"])
def test_ctrl_c_at_any_stage_gives_the_best_model_so_far(monkeypatch, during):
    def press_once(self, share, stage):
        if stage == during and not budget.is_interrupted:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr("autogrd.progress.Progress.update", press_once)
    known = None if during == "the profile" else PriorKnowledge(None, members=tuple(LINEAR))
    budget, before = Budget(60, 1, int), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        outcome = fit_here(read(customers(100), "left"), FitSettings(), budget, False, known)
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    scored = {name for name, entry in entries(outcome).items() if entry.status == "ok"}
    assert scored == set(LINEAR if during == "blending" else LINEAR[:1])
    assert "interrupted" in outcome.predictor.report.notes[-1]


def test_ctrl_c_in_a_boosters_first_fold_keeps_the_rounds_so_far(monkeypatch):
    def until_interrupted(data, task, should_stop):
        started.set()
        while not should_stop():
            time.sleep(0.01)
        return real(data, task, should_stop)

    def watch(stage, leaderboard):
        budget.is_interrupted = started.is_set()

    real, started, budget = FoldData.fit, threading.Event(), Budget(60, 1, int)
    monkeypatch.setattr(FoldData, "fit", until_interrupted)
    outcome = fit(customers(100), "left", None, ["lightgbm-averaged"], watch=watch, budget=budget)
    assert [entry.algorithm for entry in outcome.predictor.report.members] == ["lightgbm-single"]
    assert outcome.results() == []


def test_the_search_ends_by_itself_and_each_score_informs_the_next_choice():
    data, expected = read(customers(100), "left"), Expectations(LINEAR, "classification")
    settings, known, budget = FitSettings("log_loss"), PriorKnowledge(expected), Budget(60, 1, int)
    report = fit_model(data, settings, lambda _: known, budget).predictor.report
    assert {entry.algorithm for entry in report.leaderboard} == set(LINEAR) and not report.notes
    scores = {entry.algorithm: entry.score for entry in report.leaderboard}
    assert expected.heard[-1] == pytest.approx(scores, rel=0.02)


def test_there_is_a_model_when_the_time_is_up_before_the_start():
    frame, late = customers(1500), Budget(1, 1, clock=itertools.count(0, 5).__next__)
    outcome = fit(frame, "left", None, ["lightgbm-deep"], budget=late)
    assert np.mean(output(outcome, frame).argmax(axis=1) == (frame.left == "yes")) > 0.7
    assert {BOUND, "The model learned from 1,000 of the 1,500 rows."} <= {
        *outcome.predictor.report.notes
    }


@pytest.mark.parametrize(("seconds", "folds"), [(12, "1of5"), (40, "2of5"), (125, "cv")])
def test_the_budget_is_kept_by_using_fewer_folds_and_members(monkeypatch, seconds, folds):
    now, real = [0], FoldData.fit

    def slowly(*given):
        now[0] += 10
        return real(*given)

    monkeypatch.setattr(FoldData, "fit", slowly)
    budget, first = Budget(seconds, 1, clock=lambda: now[0]), [*LINEAR, "glm-lasso", "knn-close"]
    outcome = fit(customers(100), "left", None, first, budget=budget)
    assert 0.5 * seconds < now[0] <= seconds
    assert BOUND in outcome.predictor.report.notes
    assert all(result.protocol.endswith(folds) for result in outcome.results())
    assert {len(result.folds) for result in outcome.results()} == {int(folds[0].replace("c", "5"))}
    is_told = f"There was time for {folds[0]} of the 5 folds." in outcome.predictor.report.notes
    assert is_told == (folds != "cv")


def test_a_slow_import_costs_no_folds(monkeypatch):
    now = [0]

    def importing(call):
        if call.maker.name == "LinearDiscriminantAnalysis":
            now[0] = 40
        return build(call)

    for module in ("fitting.executor", "runner.cross_fit"):
        monkeypatch.setattr(f"ranking.{module}.build", importing)
    budget = Budget(100, 1, clock=lambda: now[0])
    outcome = fit(customers(100), "left", None, ["lda-shrinkage"], budget=budget)
    assert (budget.spent, outcome.predictor.report.notes) == (40, ())


def test_a_booster_is_not_scored_at_the_round_that_its_own_held_rows_chose():
    outcome = fit(customers(100), "left", None, ["lightgbm-averaged"])
    (stored,) = (result for result in outcome.results() if result.metric == "log_loss")
    flattered = np.array([model.curve_.min() for _, [(_, model)] in outcome.predictor.blend.parts_])
    assert (stored.folds > flattered - 1e-3).all()
    assert stored.value > flattered.mean() + 5e-3


def test_stored_scores_have_their_folds_and_mark_the_members(churn):
    results = [result for result in churn.results() if result.metric == "log_loss"]
    assert {result.protocol for result in results} == {"autogrd-cv"}
    assert all(r.value == pytest.approx(np.mean(r.folds)) and len(r.folds) == 5 for r in results)
    members = [entry.algorithm for entry in churn.predictor.report.members]
    assert {result.algorithm for result in results if result.tags} == set(members)


def test_a_group_is_never_on_both_sides_of_a_fold():
    """Each shop has its own label and its own `size`, so only a leak could tell the label."""
    random = np.random.default_rng(0)
    shops = pd.DataFrame({"shop": range(60), "size": random.random(60), "y": [0, 1] * 30})
    frame = pd.concat([shops] * 6, ignore_index=True)
    shuffled = fit(frame, "y", None, ["knn-close"], split="random")
    grouped = fit(frame, "y", None, ["knn-close"], group_column="shop")
    assert grouped.predictor.report.score < 0.7 < shuffled.predictor.report.score


def test_weights_decide_between_rows_that_disagree():
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(200), "y": [0.5, 10.5] * 100})
    frame["y"] += frame.x
    outcome = fit(frame, "y", None, ["ridge-tuned"], sample_weight=[9, 1] * 100)
    assert output(outcome, frame).mean() == pytest.approx(2, abs=0.2)
    assert outcome.results() == []


@pytest.mark.parametrize("weights", [[1, 2], [-1] * 100, [0] * 100, [[1, 1]] * 100, "absent"])
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match=r"weight|absent"):
        fit(customers(100), "left", None, LINEAR, sample_weight=weights)


@pytest.mark.slow
def test_a_teams_recipes_run_in_a_child_where_one_may_fail():
    linear = Module("sklearn.linear_model")
    good = Recipe(linear.LinearRegression(), Columns.STANDARDISED)
    recipes = (
        TeamRecipe("takes-no-gaps", "linear", Recipe(linear.Ridge(), Columns.UNTOUCHED)),
        TeamRecipe("ours", "linear", good, '{"version":2}'),
    )
    outcome = fit(customers(200), "spend", None, ["tree-small"], recipes=recipes)
    assert "NaN" in entries(outcome)["takes-no-gaps"].note
    assert entries(outcome)["ours"].weight > 0.5
    assert {r.params for r in outcome.results() if r.algorithm == "ours"} == {'{"version":2}'}


@pytest.mark.slow
def test_a_teams_recipe_gets_only_a_share_of_the_budget(monkeypatch):
    now, real = [0], FoldData.fit

    def slowly(data, task, *more):
        now[0] += 10 if task.recipe.columns == Columns.FILLED else 0
        return real(data, task, *more)

    monkeypatch.setattr(FoldData, "fit", slowly)
    monkeypatch.setattr("ranking.fitting.trial.Candidate.needs_a_child", False)
    slow = Recipe(Module("sklearn.linear_model").LinearRegression(), Columns.FILLED)
    budget, recipes = Budget(100, 1, clock=lambda: now[0]), (TeamRecipe("slow", "linear", slow),)
    outcome = fit(customers(100), "spend", None, ["ridge-tuned"], recipes=recipes, budget=budget)
    assert entries(outcome)["slow"].status == "timeout" and budget.spent <= 25


@pytest.mark.slow
def test_a_childs_start_does_not_count_against_a_recipes_share(monkeypatch):
    now, start = [0], sandbox._SandboxProcess

    def slowly():
        now[0] += 40
        return start()

    monkeypatch.setattr(sandbox, "_SandboxProcess", slowly)
    quick = Recipe(Module("sklearn.linear_model").LinearRegression(), Columns.FILLED)
    budget, recipes = Budget(100, 1, clock=lambda: now[0]), (TeamRecipe("ours", "linear", quick),)
    outcome = fit(customers(100), "spend", None, ["tree-small"], recipes=recipes, budget=budget)
    assert (entries(outcome)["ours"].status, budget.spent) == ("ok", 40)


def test_a_catboost_with_a_list_among_its_settings_is_blended_and_its_code_runs(monkeypatch):
    monkeypatch.setattr("ranking.fitting.trial.Candidate.needs_a_child", False)
    quiet = {"iterations": 60, "verbose": 0, "allow_writing_files": False, "thread_count": 1}
    model = Module("catboost").CatBoostClassifier(
        cat_features=["plan"], class_weights=[1, 1.1], **quiet
    )
    frame, recipes = (
        customers(200).drop(columns="joined"),
        (TeamRecipe("cb", "boosting", Recipe(model)),),
    )
    outcome = fit(frame, "left", None, ["tree-pruned"], recipes=recipes)
    assert entries(outcome)["cb"].weight > 0
    exec(outcome.predictor.code, names := {"frame": frame})
    assert names["model"].predict_proba(frame) == pytest.approx(output(outcome, frame))


@pytest.mark.slow
@pytest.mark.parametrize("reading", [{}, {"time_column": "joined"}])
def test_fit_and_verify_give_an_algorithm_the_same_scores(reading):
    frame = customers(150)
    stored = fit(frame, "spend", None, ["lightgbm-smooth", "ridge-tuned"], **reading).results()
    table = read(frame, "spend", **reading).table
    with Runner(table) as runner:
        for name in ("lightgbm-smooth-single", "ridge-tuned"):
            run = runner.run(name, find_configuration(name, table.task).recipe)
            (ours,) = (r for r in stored if (r.algorithm, r.metric) == (name, "rmse"))
            assert ours.protocol == runner.splitter.protocol
            assert ours.folds == pytest.approx(run.folds["rmse"])


def test_a_second_fit_by_another_metric_repeats_no_cross_validation(monkeypatch):
    class Kept(dict, FitCache):
        put = dict.__setitem__

        def get(self, key):
            return super().get(key, ())

    frame, first, cache = customers(150), ["lightgbm-smooth", "logistic-ridge"], Kept(none=())
    fit(frame, "left", "accuracy", first, cache=cache)
    afresh, tasks, real = fit(frame, "left", "roc_auc", first), [], FoldData.fit
    monkeypatch.setattr(
        FoldData, "fit", lambda d, task, *m: tasks.append(task) or real(d, task, *m)
    )
    again = fit(frame, "left", "roc_auc", first, cache=cache)
    assert output(again, frame) == pytest.approx(output(afresh, frame))
    assert [(task.recipe.columns, task.fold) for task in tasks] == [
        (Columns.STANDARDISED, 0),  # to measure the importance on
        (Columns.STANDARDISED, None),
    ]


def test_out_of_fold_predictions_are_those_of_the_reported_score_under_the_frames_index():
    frame = customers(120).set_axis(range(500, 380, -1))
    frame.loc[450, "left"] = None
    predictor = fit(frame, "left", "log_loss", LINEAR).predictor
    found = predictor.out_of_fold_frame()
    assert found.actual.to_dict() == frame.left.dropna().to_dict()
    folds = [log_loss(f.actual, f["probability of yes"]) for _, f in found.groupby("fold")]
    assert np.mean(folds) == pytest.approx(predictor.report.score)
