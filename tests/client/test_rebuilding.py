"""An estimator that was submitted comes back, as the champion, with the same predictions."""

import json
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostClassifier, CatBoostRegressor
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier, LGBMRegressor, early_stopping
from sklearn import ensemble, linear_model, neighbors, neural_network, preprocessing, svm, tree
from sklearn.base import clone, is_classifier
from sklearn.pipeline import make_pipeline
from sklearn.utils import all_estimators
from sklearn.utils._param_validation import StrOptions
from xgboost import XGBClassifier, XGBRegressor, XGBRFRegressor

from autogrd import InputError
from autogrd.algorithm_spec import AlgorithmSpec
from autogrd.client.estimators import concealed
from autogrd.client.scorers import Scorers
from autogrd.client.scores import results_from
from ranking.results.codec import from_json, to_json
from ranking.tables import ReadOptions, read_table
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.metrics import METRICS
from ranking.vocabulary.tasks import Task

pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn.exceptions.ConvergenceWarning",
    "ignore:Found conflicting values for num_iterations",
    "ignore:'n_jobs' has no effect",
    "ignore:Class PassiveAggressive",
)

_draw = np.random.default_rng(0)
X = pd.DataFrame(_draw.normal(size=(90, 3)) * [1, 5, 0.1], columns=["age", "spend", "rate"])
AMOUNT = X.age - X.spend / 5 + _draw.normal(size=90)
LABEL = (AMOUNT > 0).astype(int)
WITH_LEVELS = X.assign(plan=pd.Categorical(np.where(AMOUNT + X.age > 0, "basic", "plus")))


def layout_of(frame):
    return read_table(frame.assign(y=LABEL), ReadOptions("y")).layout


LAYOUT = layout_of(X)


def submitted(estimator, uploaded=True):
    """As the server reads it from the request's JSON."""
    scorers = Scorers(lambda: METRICS)
    [sent] = results_from(estimator, "mae", 1, {"dataset": 1}, scorers, lambda _: uploaded)
    return from_json(json.loads(json.dumps(to_json(sent))))


def rebuilt(estimator, layout=LAYOUT, uploaded=True):
    result = submitted(estimator, uploaded)
    task = Task.CLASSIFICATION if is_classifier(estimator) else Task.REGRESSION
    as_run = {"seed": result.seed, "raw_columns": result.raw_columns}
    model = AlgorithmSpec(result.algorithm, task, result.parameters, **as_run).estimator(layout)
    return model.set_params(**{name: 1 for name in model.get_params() if name.endswith("n_jobs")})


def predictions(model, frame=X):
    return getattr(model, "predict_proba", model.predict)(frame)


def assert_comes_back(estimator, frame=X, **how):
    y = LABEL if is_classifier(estimator) else AMOUNT
    copy = rebuilt(estimator, **how).fit(frame, y)
    expected = predictions(estimator.fit(frame, y), frame)
    np.testing.assert_allclose(predictions(copy, frame), expected, rtol=1e-5, atol=1e-6)


def drawn(*makers, fixed, **choices):
    """Any of the `makers`, with any seed, and any of the `choices` or none."""
    optional = {name: st.sampled_from(values) for name, values in choices.items()}
    required = {name: st.just(value) for name, value in fixed.items()}
    if "random_state" in fixed:
        required["random_state"] = st.integers(0, 2**31 - 1)
    chosen = st.fixed_dictionaries(required, optional=optional)
    return st.builds(lambda maker, params: maker(**params), st.sampled_from(makers), chosen)


SEEDED = {"random_state": 0}
FEW = {"n_estimators": 4, **SEEDED}
ONE_OR_ALL = [1, 1.0, 2, 0.5]
SIGNS = [(1, -1, 0), [0, 1, 1]]
SCIKIT_LEARN = st.one_of(
    drawn(
        ensemble.RandomForestClassifier,
        ensemble.RandomForestRegressor,
        fixed=FEW,
        max_samples=[1.0, 0.5, 40, None],
        max_features=[*ONE_OR_ALL, "sqrt", None],
        min_samples_split=[1.0, 4],
        monotonic_cst=SIGNS,
    ),
    drawn(
        ensemble.BaggingRegressor,
        fixed=FEW,
        max_features=ONE_OR_ALL,
        estimator=[tree.DecisionTreeRegressor(max_features=each) for each in ONE_OR_ALL],
    ),
    drawn(
        ensemble.HistGradientBoostingClassifier,
        fixed={"max_iter": 3, "min_samples_leaf": 5, **SEEDED},
        max_features=[1.0, 0.5],
        monotonic_cst=[*SIGNS, {"spend": -1}],
        interaction_cst=["pairwise", [{0, 1}, {2}]],
        class_weight=["balanced", {0: 1, 1: 4.0}],
    ),
    drawn(
        linear_model.LogisticRegression,
        linear_model.SGDClassifier,
        fixed=SEEDED,
        fit_intercept=[False],
        class_weight=["balanced", {0: 2, 1: 1}],
        max_iter=[3],
    ),
    drawn(
        svm.SVC,
        svm.SVR,
        fixed={"max_iter": 500},  # a polynomial kernel takes minutes to converge on these columns
        C=[1, 10.0],
        gamma=["auto", 1.0],
        kernel=["poly", "rbf"],
    ),
    drawn(neighbors.KNeighborsRegressor, fixed={}, p=[1, 2.0], n_neighbors=[1, 7]),
    drawn(
        neural_network.MLPRegressor,
        fixed={"max_iter": 3, **SEEDED},
        hidden_layer_sizes=[(4,), (4, 3), 5],
        solver=["lbfgs", "sgd"],
    ),
)
XGBOOST = drawn(
    *(XGBClassifier, XGBRegressor, XGBRFRegressor),
    fixed=FEW | {"n_jobs": 1},
    subsample=[1.0, 0.6],
    eta=[0.1, 1.0],
    learning_rate=[0.2],
    gamma=[0.5],
    min_split_loss=[2],
    seed=[5],
    booster=["dart"],
    eval_metric=["logloss", ["rmse", "mae"]],
    monotone_constraints=[(1, -1, 0), "(0,1,1)", {"spend": -1}],
    interaction_constraints=["[[0, 1], [2]]", [["age", "spend"], ["rate"]]],
)
# Given two aliases of the rounds, LightGBM 4.5 obeys either, by the order of a set of strings.
SECOND_ROUNDS = {} if version("lightgbm").startswith("4.5.") else {"num_boost_round": [6]}
LIGHTGBM = drawn(
    *(LGBMClassifier, LGBMRegressor),
    fixed=FEW | {"n_jobs": 1, "verbose": -1, "subsample_freq": 1},
    lambda_l2=[9],
    reg_lambda=[0.0, 2],
    l2_regularization=[30],
    eta=[0.5],
    num_iterations=[3],
    **SECOND_ROUNDS,
    min_data_in_leaf=[3],
    min_child_samples=[8],
    bagging_fraction=[1.0, 0.7],
    subsample=[0.5],
    seed=[5],
    monotone_constraints=[*SIGNS, "1,0,1"],
    interaction_constraints=[[[0, 1], [2]]],
)
CATBOOST = drawn(
    *(CatBoostClassifier, CatBoostRegressor),
    fixed=FEW | {"thread_count": 1, "verbose": 0, "allow_writing_files": False, "max_depth": 2},
    eta=[1.0, 0.2],
    reg_lambda=[1, 9.0],
    rsm=[1.0, 0.6],
    bootstrap_type=["Bernoulli", "No"],
    monotone_constraints=[[0, 1, 1], "(1,0,-1)", {"spend": -1}],
)


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimators",
    [SCIKIT_LEARN, XGBOOST, LIGHTGBM, CATBOOST],
    ids=["scikit-learn", "xgboost", "lightgbm", "catboost"],
)
@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_any_settings_come_back_with_the_same_predictions(estimators, data):
    assert_comes_back(data.draw(estimators))


LEARNERS = [
    maker
    for kind, task in (("classifier", Task.CLASSIFICATION), ("regressor", Task.REGRESSION))
    for name, maker in all_estimators(kind)
    if recognise(name, task) and not name.startswith(("Stacking", "Voting"))
]


def test_each_of_scikit_learns_estimators_comes_back_as_its_own_class():
    assert [type(rebuilt(maker())[-1]) for maker in LEARNERS] == LEARNERS


def test_steps_at_their_defaults_come_back_in_order_and_others_are_refused():
    steps = preprocessing.PolynomialFeatures(), preprocessing.MinMaxScaler()
    assert_comes_back(make_pipeline(*steps, svm.SVC(C=3)))
    with pytest.raises(InputError, match="steps of its own"):
        rebuilt(make_pipeline(preprocessing.StandardScaler(with_std=False), svm.SVC()))


@pytest.mark.parametrize(
    "booster",
    [
        LGBMRegressor(n_estimators=4, n_jobs=1, verbose=-1),
        LGBMRegressor(n_estimators=4, n_jobs=1, verbose=-1, monotone_constraints=[1, -1, 0, 0]),
        XGBRegressor(n_estimators=4, enable_categorical=True, monotone_constraints=(1, -1, 0, 0)),
        CatBoostRegressor(4, cat_features=["plan"], verbose=0, allow_writing_files=False),
    ],
)
def test_a_booster_that_took_categories_is_given_them_again(booster):
    assert_comes_back(booster, WITH_LEVELS, layout=layout_of(WITH_LEVELS))


def test_the_code_builds_the_same_model():
    original = XGBRegressor(n_estimators=3, subsample=0.5, monotone_constraints=(1, -1), seed=9)
    result = submitted(original)
    as_run = {"seed": result.seed, "raw_columns": result.raw_columns}
    code = AlgorithmSpec(result.algorithm, Task.REGRESSION, result.parameters, **as_run).code(
        LAYOUT
    )

    exec(code, pasted := {"__name__": "pasted", "frame": X.assign(y=AMOUNT)})

    expected = original.fit(X, AMOUNT).predict(X)
    np.testing.assert_allclose(pasted["model"].fit(X, AMOUNT).predict(X), expected, rtol=1e-5)


def test_an_unscaled_estimator_still_takes_a_table_with_gaps():
    holed = X.assign(age=X.age.mask(X.index % 9 == 0))
    model = rebuilt(linear_model.Ridge(), layout_of(holed)).fit(holed, AMOUNT)
    assert model.score(holed, AMOUNT) > 0.4


def test_constraints_on_columns_that_the_table_lacks_are_refused():
    with pytest.raises(InputError, match="lists 5 columns, and the table has 3"):
        rebuilt(LGBMRegressor(monotone_constraints=[1, 0, 0, 0, 1]))


QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
HELD_OUT = {"eval_set": [(X[60:], LABEL[60:])]}


@pytest.mark.parametrize(
    ("booster", "fitting"),
    [
        (XGBClassifier(n_estimators=5000, early_stopping_rounds=2), {"verbose": False}),
        (
            LGBMClassifier(n_estimators=5000, n_jobs=1, verbose=-1),
            {"callbacks": [early_stopping(2)]},
        ),
        (CatBoostClassifier(5000, depth=2, od_wait=2, od_type="Iter", **QUIET), {}),
        (CatBoostClassifier(5000, depth=2, **QUIET), {"early_stopping_rounds": 2}),
    ],
)
@pytest.mark.filterwarnings("ignore:The argument 'eval_set' is deprecated")
def test_a_booster_that_has_stopped_early_comes_back_with_the_rounds_that_it_kept(booster, fitting):
    stopped = clone(booster).fit(X[:60], LABEL[:60], **HELD_OUT, **fitting)
    copy = rebuilt(stopped).fit(X[:60], LABEL[:60])
    np.testing.assert_allclose(predictions(copy), predictions(stopped), rtol=1e-5)


@pytest.mark.parametrize(
    "stopping", [{"early_stopping_rounds": 20}, {"od_wait": 20}, {"use_best_model": True}]
)
def test_a_catboost_that_is_yet_to_stop_early_is_refused(stopping):
    with pytest.raises(InputError, match="stopped early"):
        rebuilt(CatBoostClassifier(5000, **stopping))


def test_a_table_that_stays_here_sends_constraints_by_position_but_not_by_name():
    assert_comes_back(XGBRegressor(n_estimators=3, monotone_constraints="(1,-1)"), uploaded=False)
    by_name = XGBRegressor(monotone_constraints={"spend": -1})
    assert "spend" not in submitted(by_name, uploaded=False).params


def test_no_option_of_a_library_is_hashed_for_a_table_that_stays_here():
    options = {
        option
        for maker in LEARNERS
        for name, constraints in maker._parameter_constraints.items()
        for constraint in constraints
        if isinstance(constraint, StrOptions) and name != "scoring"
        for option in constraint.options
    }
    options |= {"binary:logistic", "reg:squarederror", "multiclass", "Quantile:alpha=0.9"}
    assert [word for word in sorted(options) if concealed({"a": word}) != {"a": word}] == []
