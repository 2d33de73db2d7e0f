import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression, PoissonRegressor, Ridge
from sklearn.metrics import f1_score, make_scorer, recall_score
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from autogrd import InputError
from autogrd.client.estimators import concealed, identify
from autogrd.client.scorers import Scorers
from autogrd.client.scores import results_from, with_keys
from ranking.catalogue import configurations
from ranking.results.result import Result
from ranking.tables import Layout
from ranking.tables.cells.numbers import AsNumber
from ranking.vocabulary.metrics import METRICS, Metric
from ranking.vocabulary.tasks import Task

X, Y = load_iris(return_X_y=True)
COST = Metric("cost", Task.REGRESSION, higher_is_better=False)


def results(algorithm, metric=None, value=None, **shared):
    scorers = Scorers(lambda: [*METRICS, COST])
    return results_from(algorithm, metric, value, {"dataset": 3, **shared}, scorers)


def searched(estimator, scoring=None, y=Y):
    return GridSearchCV(estimator, {}, scoring=scoring, cv=2, refit=False).fit(X, y)


@pytest.mark.parametrize(
    ("estimator", "name", "params"),
    [
        (RandomForestClassifier(n_jobs=4, random_state=1), "RandomForestClassifier", {}),
        (SVC(C=np.float32(8), kernel="poly"), "SVC", {"C": 8, "kernel": "poly"}),
        (SVC(C=1, class_weight="balanced"), "SVC", {"class_weight": "balanced"}),
        (MLPClassifier((8, 4)), "MLPClassifier", {"hidden_layer_sizes": [8, 4]}),
        (XGBClassifier(max_depth=3), "XGBClassifier", {"max_depth": 3}),
        (BaggingClassifier(SVC(C=2)), "BaggingClassifier", {"estimator": {"class": "SVC", "C": 2}}),
    ],
)
def test_an_estimator_is_its_class_and_what_was_chosen(estimator, name, params):
    assert identify(estimator) == (name, params)


def test_a_wrapped_estimator_is_the_one_that_learns():
    name, params = identify(make_pipeline(StandardScaler(), TransformedTargetRegressor(Ridge(3))))
    assert (name, params["alpha"]) == ("Ridge", 3)
    assert params["pipeline"].startswith("StandardScaler TransformedTargetRegressor #")


def test_other_preprocessing_is_another_trial_and_the_same_is_a_repeat():
    scalers = [MinMaxScaler(), MinMaxScaler(), MinMaxScaler(clip=True)]
    first, same, other = (identify(make_pipeline(scaler, SVC())) for scaler in scalers)
    assert first == same != other


def test_parameters_give_away_no_column_name_or_label():
    columns = make_column_transformer((StandardScaler(), ["serum_level"]))
    models = [SVC(class_weight={"relapsed": weight}) for weight in (2, 3)]
    light, heavy = (json.dumps(identify(make_pipeline(columns, model))) for model in models)
    assert "serum_level" not in light
    assert "relapsed" not in light
    assert light != heavy


@pytest.mark.parametrize("task", Task)
def test_a_catalogue_pipeline_is_known_by_its_name_until_it_is_changed(task):
    layout = Layout("y", {"a": AsNumber()})
    for entry in configurations(task):
        if not entry.recipe.install_command:
            assert identify(entry.estimator(layout)) == (entry.name, {})
    boosted = next(entry for entry in configurations(task) if entry.library == "xgboost")
    changed = boosted.estimator(layout)
    depth = next(name for name in changed.get_params() if name.endswith("max_depth"))
    name, params = identify(changed.set_params(**{depth: 17}))
    assert (name[:3], params["max_depth"]) == ("XGB", 17)


def test_pipelines_that_prepare_their_columns_differently_are_told_apart():
    wide = pd.Index(f"column_{n}" for n in range(300))
    preparations = [
        make_column_transformer((StandardScaler(), ["a"])),
        make_column_transformer((OneHotEncoder(), ["a"])),
        make_column_transformer((StandardScaler(), wide)),
        make_column_transformer((StandardScaler(), wide.delete(150).insert(150, "other"))),
        FunctionTransformer(lambda x: x + 1),
        FunctionTransformer(lambda x: x + 2),
        *(FunctionTransformer((lambda power: lambda x: x**power)(n)) for n in (2, 3)),
    ]
    labels = [identify(make_pipeline(step, SVC()))[1]["pipeline"] for step in preparations]
    assert len(set(labels)) == len(preparations)
    assert labels[1].startswith("ColumnTransformer OneHotEncoder #")


def test_fitting_does_not_make_another_trial():
    assert identify(XGBClassifier(n_estimators=2).fit(X, Y)) == identify(
        XGBClassifier(n_estimators=2)
    )


def test_a_trackers_parameters_are_concealed_unless_they_are_numbers_or_usual_words():
    usual = {"depth": 3, "weights": "distance", "pipeline": "StandardScaler #0123abcd"}
    telling = {"by": "serum_level", "class_weight": {"relapsed": 3}, "pos_label": 7}
    shown = concealed(usual | telling)
    assert usual.items() <= shown.items()
    assert all(shown[name].startswith("#") for name in telling)


@pytest.mark.parametrize(
    ("metric", "folds"),
    [("rmse", (2, 4)), ("neg_rmse", (2, 4)), ("cost", (2, 4)), ("mape", (2, 4)), ("r2", (-2, -4))],
)
def test_folds_are_kept_and_a_negated_loss_is_turned_back(metric, folds):
    [result] = results("svm", metric, np.array([-2, -4]))
    assert (result.folds, result.value) == (folds, sum(folds) / 2)


def test_one_negative_number_for_a_teams_loss_draws_a_warning():
    with pytest.warns(UserWarning, match="neg_cost"):
        assert results("svm", "cost", -0.5)[0].value == -0.5


def test_a_fold_that_failed_makes_a_failed_run():
    assert results("svm", "accuracy", [0.9, np.nan]) == [
        Result(3, "svm", "accuracy", None, "failed")
    ]


def test_cross_validate_gives_a_result_for_each_test_metric():
    model = LogisticRegression(max_iter=500)
    scoring = ["accuracy", "f1", "neg_log_loss"]
    scores = cross_validate(model, X, Y > 1, cv=2, scoring=scoring, return_train_score=True)
    found = results(model, None, scores)
    assert {result.metric: result.folds for result in found} == {
        name.removeprefix("neg_"): tuple(abs(scores[f"test_{name}"])) for name in scoring
    }
    assert found[0].fit_seconds == pytest.approx(scores["fit_time"].mean())
    assert [result.metric for result in results(model, "log_loss", scores)] == ["log_loss"]
    with pytest.warns(UserWarning, match="'ours'"):
        assert len(results(model, None, scores | {"test_ours": [1, 2]})) == 3


def test_a_search_gives_a_result_for_each_candidate():
    grid = {"n_neighbors": np.array([1, 5, 9])}
    search = GridSearchCV(KNeighborsClassifier(p=1), grid, cv=2).fit(X, Y)
    found = results(search)
    assert [result.parameters.get("n_neighbors") for result in found] == [1, None, 9]
    assert [result.value for result in found] == list(search.cv_results_["mean_test_score"])
    assert [result.folds[1] for result in found] == list(search.cv_results_["split1_test_score"])
    assert {(result.metric, result.parameters["p"]) for result in found} == {("accuracy", 1)}


def test_a_search_over_models_names_each_and_its_scorers():
    grid = {"svc": [SVC(), KNeighborsClassifier()]}
    scoring = {"f": make_scorer(f1_score, average="macro"), "accuracy": "recall_macro"}
    search = GridSearchCV(make_pipeline(SVC()), grid, cv=2, scoring=scoring, refit=False)
    assert [(result.algorithm, result.metric) for result in results(search.fit(X, Y))] == [
        (name, metric)
        for name in ("SVC", "KNeighborsClassifier")
        for metric in ("f1_macro", "recall_macro")
    ]


class OwnScore(SVC):
    def score(self, X, y):
        return 0.5


@pytest.mark.parametrize(
    ("estimator", "scoring", "metric", "cause"),
    [
        (SVC(), None, "roc_auc", "scored by accuracy, not roc_auc"),
        (SVC(), "recall", "accuracy", "scored by recall"),
        (SVC(), make_scorer(recall_score), "accuracy", "scored by recall"),
        (SVC(), "adjusted_rand_score", "accuracy", "scored by adjusted_rand_score"),
        (make_pipeline(StandardScaler(), PoissonRegressor()), None, None, "D²"),
        (PoissonRegressor(), None, "r2", "D²"),
        (OwnScore(), None, None, "Give `metric`"),
    ],
)
def test_a_searchs_score_is_never_taken_for_another(estimator, scoring, metric, cause):
    with pytest.raises(InputError, match=cause):
        results(searched(estimator, scoring, Y % 2), metric)


@pytest.mark.parametrize(
    "scoring",
    ["neg_max_error", make_scorer(lambda y, guess: max(abs(y - guess)), greater_is_better=False)],
)
def test_a_search_in_a_teams_own_loss_loses_its_minus(scoring):
    search = searched(Ridge(), scoring)
    [result] = results(search, "cost")
    assert (result.metric, result.value) == ("cost", -search.cv_results_["mean_test_score"][0])


@pytest.mark.parametrize(("least", "protocol"), [("exhaust", "cv"), (20, "cv, on 60 rows")])
def test_successive_halving_gives_its_last_round_and_says_if_that_was_small(least, protocol):
    grid = {"C": [0.5, 2, 3, 4]}
    search = HalvingGridSearchCV(SVC(), grid, cv=2, min_resources=least, random_state=0).fit(X, Y)
    found = results(search, protocol="cv")
    assert [result.protocol for result in found] == [protocol] * search.n_candidates_[-1]
    assert len(found) < 4


@pytest.mark.parametrize("kind", [list, pd.DataFrame, pl.DataFrame])
def test_a_list_or_frame_of_results_shares_what_the_call_gives(kind):
    listed = [{"algorithm": "svm", "value": 0.5}, {"algorithm": "knn", "status": "timeout"}]
    assert results(kind(listed), "accuracy", tags="june") == [
        Result(3, "svm", "accuracy", 0.5, tags=("june",), row=0),
        Result(3, "knn", "accuracy", None, "timeout", tags=("june",), row=1),
    ]


def test_keys_differ_within_a_sweep_and_between_calls():
    sweep = [Result(1, "svm", "rmse")] * 2
    assert len({result.key for _ in range(2) for result in with_keys(sweep, None)}) == 4


@pytest.mark.parametrize(
    ("algorithm", "metric", "value", "cause"),
    [
        ("svm", None, 0.9, "Name the metric"),
        ("svm", "accuracy", None, "Give the score"),
        ("svm", "accuracy", float("nan"), "status='failed'"),
        ("svm", "accuracy", "high", "A score is a number"),
        ("svm", "accuracy", [], "A score is a number"),
        ("svm", None, {"fit_time": [1], "test_score": [0.9]}, "do not say which metric"),
        ("svm", "rmse", {"test_mae": [1]}, "no rmse among"),
        (SVC, "accuracy", 0.9, "a name or an estimator"),
        (GridSearchCV(SVC(), {}), None, None, "not been fitted"),
        ([0.9], "accuracy", None, "is a dict"),
        ([], None, None, "no results"),
    ],
)
def test_what_cannot_be_a_result_is_refused_by_cause(algorithm, metric, value, cause):
    with pytest.raises(InputError, match=cause):
        results(algorithm, metric, value)
