"""The estimator understands what the reader did, and is an ordinary scikit-learn citizen."""

import io
import pickle
from datetime import date, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import Pipeline

from ranking.catalogue.estimator import estimator
from ranking.catalogue.libraries import linear_model, neighbors
from ranking.catalogue.recipe import Columns, Recipe
from ranking.tables import ReadOptions, read_table

LOGISTIC = Recipe(linear_model.LogisticRegression(), Columns.STANDARDISED)
RIDGE = Recipe(linear_model.Ridge(), Columns.STANDARDISED)
ROWS = 60
SIZE = np.random.default_rng(0).normal(size=ROWS).round(2)
HIGH = SIZE > 0


def table_with(y=None, **columns):
    y = np.where(HIGH, "stay", "leave") if y is None else y
    repeated = {name: (list(cells) * ROWS)[:ROWS] for name, cells in columns.items()}
    return pd.DataFrame({"size": SIZE, **repeated, "y": y})


@pytest.fixture
def fitted(tmp_path):
    """The reader is given a file, and the model what pandas makes of it."""

    def fitted(frame, recipe=LOGISTIC, **options):
        frame.to_csv(path := tmp_path / "table.csv", index=False)
        layout = read_table(path, ReadOptions(target="y", **options)).layout
        loaded = pd.read_csv(path)
        X, y = loaded.drop(columns="y"), loaded["y"]
        return estimator(recipe, layout).fit(X, y), X, y

    return fitted


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["(120)", "168", "$1,200.50", "5-", "45%"], {}, [-120, 168, 1200.5, -5, 0.45]),
        (["-999", "1.5", "2"], {"missing": ("-999",)}, [None, 1.5, 2]),
        (["9:30 PM", "00:01", "1 days 02:00:03"], {}, [77_400, 60, 93_603]),
        (["9999-12-31", "0001-01-01"], {}, [date(9999, 12, 31), date(1, 1, 1)]),
        (["14/04/2024", "01/03/2023"], {}, [date(2024, 4, 14), date(2023, 3, 1)]),
        (["Yes", "n", "TRUE", "?"], {}, ["yes", "no", "yes", None]),
        (["TRUE", "False", ""], {}, ["true", "false", None]),
        (["None", "brick", " stone "], {}, ["None", "brick", "stone"]),
        (["EU", "NA", "AS"], {}, ["EU", "NA", "AS"]),
        (["10", "20.0", ""], {"column_types": {"x": "categorical"}}, ["10", "20", None]),
    ],
)
def test_the_model_sees_the_value_that_a_cell_means(fitted, cells, options, values):
    model, X, _ = fitted(table_with(x=cells), **options)

    seen = model["parse"].transform(X)["x"][: len(values)]

    plain = [None if pd.isna(v) else v.date() if isinstance(v, date) else v for v in seen]
    assert plain == values


def test_a_day_first_column_does_not_swap_an_iso_one(fitted):
    model, X, _ = fitted(
        table_with(born=["14/04/2024", "03/09/2023"], paid=["2023-03-01", "2023-05-02"])
    )

    assert model["parse"].transform(X)["paid"][0] == pd.Timestamp(2023, 3, 1)


@pytest.mark.parametrize(
    "cells", [["10", "20", "30"], ["007", "1.50", "A1"], ["TRUE", "maybe", "FALSE"]]
)
def test_a_prediction_does_not_depend_on_the_other_rows(fitted, cells):
    frame = table_with(plan=cells, y=np.resize(["a", "b", "b"], ROWS))
    model, X, _ = fitted(frame, column_types={"plan": "categorical"})
    expected = model.predict_proba(X)

    for place in range(3):  # pandas takes a lone 007 for 7, and 10 beside a gap for 10.0
        text = frame.iloc[[place]].to_csv(index=False) + "0.5,,a\n"
        found = model.predict_proba(pd.read_csv(io.StringIO(text)))
        np.testing.assert_allclose(found[0], expected[place])


MOMENTS = pd.Series(pd.to_datetime(["2024-01-31 10:00", "1999-12-01 00:00", None]))
SPANS = pd.Series(pd.to_timedelta(["1h", "90s", None]))
FORMS = {
    "number": [
        pd.Series([1.5, 2, np.nan]),
        *(pd.Series([1.5, 2, None], dtype=d) for d in ("float32", "Float64", "double[pyarrow]")),
        *(pd.Series([1.5, 2, None], dtype=d) for d in ("category", "Sparse[float]", object)),
        pd.Series([Decimal("1.50"), Decimal(2), None]),
        pd.Series([" 1.50", "2e0", "n/a"]),
    ],
    "flag": [
        pd.Series([True, False, None]),
        pd.Series([True, False, None], dtype="boolean"),
        pd.Series([1, 0, np.nan]),
        pd.Series(["YES", "f", ""], dtype="string"),
    ],
    "date": [
        MOMENTS,
        *(MOMENTS.dt.as_unit(unit) for unit in ("s", "ms", "ns")),
        MOMENTS.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
        *(MOMENTS.astype(d) for d in (object, "category", "timestamp[us][pyarrow]", "period[h]")),
        pd.Series(["2024-01-31T11:00:00+01:00", date(1999, 12, 1), None]),
    ],
    "duration": [
        SPANS,
        *(SPANS.dt.as_unit("s"), SPANS.astype(str), SPANS.astype("duration[us][pyarrow]")),
        pd.Series([time(1), timedelta(seconds=90), None]),
        pd.Series([3600, 90, None]),
    ],
}


@pytest.mark.parametrize("forms", FORMS.values(), ids=FORMS)
def test_a_value_means_the_same_in_any_dtype_or_unit(forms):
    frames = [table_with().assign(x=form.iloc[np.arange(ROWS) % 3].array) for form in forms]
    table = read_table(frames[0], ReadOptions(target="y"))

    for frame in [*frames, pl.from_pandas(frames[0])]:
        pd.testing.assert_frame_equal(table.layout.parse(frame), table.features)


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (["?", "Yes", *np.where(HIGH, "yes", "no")[2:]], ["no", "yes"]),
        ([None, *HIGH[1:].tolist()], [False, True]),
        ([None, *HIGH[1:].astype(int)], [0.0, 1.0]),
        (HIGH.astype(int) * 5 - 2, [-2, 3]),
        (HIGH + 9.5, [9.5, 10.5]),
        (np.where(HIGH, "None", "some"), ["None", "some"]),
        (["?", *HIGH[1:].astype(int)], ["0", "1"]),
    ],
)
def test_the_classes_are_the_readers_in_the_form_that_was_given(fitted, y, classes):
    model, X, y = fitted(table_with(y))

    assert repr(model.classes_.tolist()) == repr(classes)
    assert model.predict(X).tolist() == model.classes_[model.predict_proba(X).argmax(1)].tolist()
    assert model.score(X, y) > 0.9


def test_an_empty_row_is_not_taken_for_a_class_that_pandas_reads_as_a_gap(fitted):
    model, _, y = fitted(
        table_with(np.resize(["None", "some", "all"], ROWS)).reindex(range(ROWS + 1))
    )

    assert not model.labelled(y)[0][-1]


def test_a_quantity_is_read_as_the_reader_read_it(fitted):
    amounts = ["n/a", *(f"${v:,.0f}" if v > 0 else f"({-v:,.0f})" for v in 5000 * SIZE[1:])]
    model, X, y = fitted(table_with(amounts), RIDGE)

    np.testing.assert_allclose(model.predict(X), 5000 * SIZE, atol=300)
    assert model.score(X, y) > 0.99


@pytest.mark.parametrize(
    "labels",
    [["a", "a", "y"], ["", " b ", "y"], [0, 1, "y"], ["y.1", "a__b", "y"], [("a", 1), "{0}", "y"]],
)
def test_any_column_name_works(fitted, labels):
    frame = table_with(other=[1.5, 4, 2]).set_axis(labels, axis=1)
    layout = read_table(frame, ReadOptions(target="y")).layout
    from_file, X, _ = fitted(frame)

    from_frame = estimator(LOGISTIC, layout).fit(frame.iloc[:, :2], frame["y"])

    np.testing.assert_allclose(from_frame.predict_proba(frame), from_file.predict_proba(X))
    assert from_frame.score(frame, frame["y"]) > 0.9


def test_columns_may_come_in_any_order_and_an_absent_one_is_named(fitted):
    model, X, _ = fitted(table_with(town=["a", "b", "c"]))
    expected = model.predict_proba(X)

    for same in (
        X[["town", "size"]].assign(extra=1),
        pl.from_pandas(X),
        X.to_numpy(),
        X.set_index("town"),
        X.assign(town=X.town.str.upper()).rename(columns=str.title),
    ):
        np.testing.assert_allclose(model.predict_proba(same), expected)
    with pytest.raises(ValueError, match=r"lacks .* 'town'"):
        model.predict(X[["size"]])


def test_another_decimal_mark_or_date_order_is_read_as_it_was_meant(fitted):
    days = {"day": ["03/25/2024", "03/04/2024"], "due": ["04/13/2024", "01/02/2024"]}
    model, _, _ = fitted(table_with(price=[1.125, 2.5], **days))
    european = {"size": ["-0,5", "1.000,25"], "price": ["1,125", "2,500"]}
    european |= {"day": ["25/03/2024", "04/03/2024"], "due": ["05/06/2024", "02/01/2024"]}

    assert model[0].transform(pd.DataFrame(european)).to_dict("list") == {
        "size": [-0.5, 1000.25],
        "price": [1.125, 2.5],
        "day": [pd.Timestamp(2024, 3, 25), pd.Timestamp(2024, 3, 4)],
        "due": [pd.Timestamp(2024, 6, 5), pd.Timestamp(2024, 1, 2)],
    }


def test_a_target_with_another_decimal_mark_loses_no_row(fitted):
    model, X, y = fitted(table_with(y=SIZE * 2), RIDGE)
    again = clone(model).fit(X, [f"{value:.2f}".replace(".", ",") for value in y])

    np.testing.assert_allclose(again.predict(X), model.predict(X))


def test_one_cell_in_another_spelling_is_missing_and_draws_a_warning(fitted):
    model, X, _ = fitted(table_with())

    with pytest.warns(UserWarning, match="'size' holds '0,5'"):
        read = model[0].transform(X.assign(size=["0,5", *["1,000"] * (ROWS - 1)]))
    np.testing.assert_array_equal(read["size"][:2], [np.nan, 1000])


def test_it_is_a_pipeline_that_can_be_cloned_pickled_validated_and_searched(fitted):
    model, X, y = fitted(table_with(town=["a", "b", "c"]))
    before = X.copy()

    assert isinstance(model, Pipeline) and is_classifier(model)
    assert model.feature_names_in_.tolist() == ["size", "town"]
    assert model[:-1].transform(X).shape == (ROWS, 4)
    for copy in (clone(model).fit(X, y), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
    assert cross_validate(model, X, y, cv=2, scoring="roc_auc")["test_score"].min() > 0.9
    search = GridSearchCV(model, {"model__C": [1e-9, 1]}, cv=2, scoring="neg_log_loss").fit(X, y)
    assert search.best_params_ == {"model__C": 1}
    pd.testing.assert_frame_equal(X, before)


def test_weights_reach_the_model_without_those_of_unlabelled_rows(fitted):
    model, X, y = fitted(table_with([None, *np.where(HIGH, "stay", "leave")[1:]]))
    weights = np.where(HIGH, 1, 1e-6)

    assert set(model.fit(X, y, sample_weight=weights).predict(X)) == {"stay"}
    assert set(model.fit(X, y, model__sample_weight=weights).predict(X)) == {"stay"}
    with sklearn.config_context(enable_metadata_routing=True):
        bare = estimator(Recipe(LOGISTIC.model), None)
        bare["model"].set_fit_request(sample_weight=True)
        assert set(bare.fit(X, y, sample_weight=weights).predict(X)) == {"stay"}
    with pytest.raises(ValueError, match="KNeighborsClassifier cannot take sample_weight"):
        estimator(Recipe(neighbors.KNeighborsClassifier()), None).fit(X, y, sample_weight=weights)


@pytest.mark.parametrize(("role", "index"), [("time", [5.0, 3.0, 5.0]), ("group", [0, 1, 0])])
def test_later_steps_know_each_rows_time_or_group(fitted, role, index):
    options = {f"{role}_column": "x", "column_types": {"x": "ignore"}}
    model, X, _ = fitted(table_with(x=[5, 3]), **options)

    found = model["parse"].transform(X).index

    assert (found.name, found[:3].tolist()) == (role, index)
    assert len(model.predict(X[["size"]])) == ROWS


def test_with_no_layout_columns_go_by_their_dtypes():
    frame = table_with(town=["a", None], day=MOMENTS, span=SPANS)
    X = frame.drop(columns="y")

    model = estimator(LOGISTIC, None).fit(X, frame["y"])

    assert [d.kind for d in model["parse"].transform(X).dtypes] == ["f", "O", "M", "f"]
    assert model.score(X, frame["y"]) > 0.9
