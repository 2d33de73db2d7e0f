import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

from ranking.catalogue import find_configuration
from ranking.catalogue.calls import build
from ranking.catalogue.columns import VIEWS, Columns
from ranking.catalogue.parts.boosting import BoostedClassifier, LogBoostedRegressor
from ranking.catalogue.parts.column_arrays import ColumnArrays, places_in
from ranking.catalogue.parts.kernel import LaplaceRegressor
from ranking.catalogue.parts.sparse_linear import ridge_weights
from ranking.vocabulary.tasks import Task

ROWS = 900


@pytest.fixture
def random():
    return np.random.default_rng(0)


def levels(random, count):
    return pd.Categorical(random.integers(count, size=ROWS).astype(str))


def best_derived(columns, X, y):
    return build(VIEWS[columns]).fit(X, y).derived_[0].describe()


def test_a_ratio_is_found_among_other_numbers(random):
    X = pd.DataFrame(random.lognormal(size=(ROWS, 4)), columns=["price", "age", "area", "rooms"])
    found = best_derived(Columns.ARITHMETIC, X, np.sin(3 * np.log(X.price / X.area)))
    assert found in ("price ÷ area", "area ÷ price")


def test_a_distance_from_a_levels_mean_is_found(random):
    X = pd.DataFrame({"town": levels(random, 60), "other": random.normal(size=ROWS)})
    above = random.normal(size=ROWS)
    X["price"] = 5 * random.normal(size=60)[X.town.cat.codes] + above
    assert best_derived(Columns.GROUPS, X, above) == "price against its mean by town"


def test_an_effect_of_two_levels_together_is_found(random):
    X = pd.DataFrame({name: levels(random, 12) for name in ("shop", "day", "till")})
    y = random.normal(size=(12, 12))[X.shop.cat.codes, X.day.cat.codes]
    found = best_derived(Columns.PAIRS, X, y)
    assert set(found.removeprefix("the target's mean by ").split(" and ")) == {"shop", "day"}


@pytest.mark.parametrize("columns", [Columns.ENGINEERED, Columns.LOG_TARGET])
@pytest.mark.parametrize("index", [None, "group", "time"])
def test_no_column_holds_a_rows_own_target_nor_its_groups_nor_its_futures(random, columns, index):
    """The target is noise, which only the rows of one group or one moment have in common."""
    key = np.arange(ROWS) // (3 if index else 1)
    X = pd.DataFrame({"a": pd.Categorical((key // (1 if index else 3)).astype(str))})
    X = X.assign(b=key % 7.0, text=pd.array([f"word{k} more{k}" for k in key], "string"))
    y = random.normal(size=ROWS)[key]
    made = build(VIEWS[columns]).fit_transform(X.set_axis(pd.Index(key, name=index)), y)
    varying = made.loc[:, made.std() > 0]
    assert varying.corrwith(pd.Series(y, made.index)).max() < 0.25


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("columns", VIEWS)
def test_gaps_zeros_huge_numbers_and_new_levels_are_all_taken(random, columns):
    X = pd.DataFrame({"a": random.integers(3, size=ROWS) * 1e30, "b": np.nan, "c": 0.0})
    X = X.assign(d=np.arange(ROWS) % 5.0, e=levels(random, 9))
    encoder = build(VIEWS[columns]).fit(X, X.d + random.normal(size=ROWS))
    made = encoder.transform(X[:2].assign(a=[np.nan, -0.0], e=pd.Categorical(["new", None])))
    assert made.shape == (2, len(encoder.get_feature_names_out()))
    assert not np.isinf(made).any(axis=None)


def test_equal_values_have_equal_keys_however_they_are_held():
    as_frame = ColumnArrays({"n": np.array([0.0, np.nan])}, {"l": pd.Categorical(["x", None])}, {})
    as_lists = ColumnArrays({"n": np.array([-np.nan, -0.0])}, {"l": np.array([None, "x"])}, {})
    assert as_frame.keys("nl").tolist() == as_lists.keys("nl").tolist()[::-1]
    assert places_in(np.array([3, 5]), np.array([5, 4, 3, 9, 0])).tolist() == [1, 2, 0, 2, 2]


def test_the_shared_descent_gives_each_problem_scikit_learns_ridge(random):
    design, targets = random.normal(size=(80, 6)), random.normal(size=(80, 2))
    used, penalties = random.random((80, 2)) < 0.7, np.array([1.0, 25.0])
    weights = ridge_weights(sparse.csr_array(design), targets, used.astype(float), penalties)
    for own, target, rows, penalty in zip(weights.T, targets.T, used.T, penalties, strict=True):
        expected = Ridge(penalty, fit_intercept=False).fit(design[rows], target[rows]).coef_
        assert own == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_booster_starts_from_the_scores_in_its_last_columns(random, classes):
    y = random.integers(classes, size=ROWS)
    scores = np.eye(classes)[y][:, -1 if classes == 2 else 0 :]
    X = np.column_stack([random.normal(size=ROWS), scores])
    sureness = [
        BoostedClassifier(1, from_scores=starts).fit(X, y).predict_proba(X)[np.arange(ROWS), y]
        for starts in (False, True)
    ]
    assert sureness[0].max() < 0.6 < 0.95 < sureness[1].min()


def test_a_model_of_the_logarithm_predicts_the_mean_and_not_the_median(random):
    X = random.integers(2, size=(4000, 1)).astype(float)
    y = np.exp(X[:, 0] + random.normal(size=4000)) - 50
    predicted = LogBoostedRegressor(200).fit(X, y).predict(np.array([[0.0], [1.0]]))
    assert predicted + 50 == pytest.approx(np.exp([0.5, 1.5]), rel=0.12)


def test_the_kernel_learns_a_smooth_surface_among_useless_columns_from_few_centres(random):
    X = random.normal(size=(2 * ROWS, 12))
    y = np.sin(X[:, 0] + X[:, 1])
    model = LaplaceRegressor(centres=200).fit(X[:ROWS], y[:ROWS])
    assert r2_score(y[ROWS:], predicted := model.predict(X[ROWS:])) > 0.85
    assert model.predict(X[-1:]) == pytest.approx(predicted[-1], abs=1e-9)


def test_letters_tell_what_a_word_that_was_never_seen_means(random):
    stems = np.array(["refund", "thanks"])[y := random.integers(2, size=ROWS)]
    texts = [f"{stem}{n}x about the order number {n}" for n, stem in enumerate(stems)]
    X = pd.DataFrame({"message": pd.array(texts, "string")})
    recipe = find_configuration("lightgbm-from-linear", Task.CLASSIFICATION).recipe
    encoder, booster = (build(step) for _, step in recipe.steps())
    booster.set_params(rounds=5).fit(encoder.fit_transform(X[:600], y[:600]), y[:600])
    assert booster.score(encoder.transform(X[600:]), y[600:]) == 1
