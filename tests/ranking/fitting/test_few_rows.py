"""The quick path for a few rows gives what the fitted estimators give."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ranking.catalogue import configurations
from ranking.catalogue.calls import build
from ranking.catalogue.columns import VIEWS, Columns
from ranking.catalogue.parts.features import column_kind
from ranking.catalogue.parts.rich import RichColumns
from ranking.catalogue.parts.views import EngineeredColumns
from ranking.fitting.blend import BlendedClassifier, BlendedRegressor, Member
from ranking.fitting.few_rows import for_few_rows
from ranking.fitting.few_rows.encoders import UnpackedRows, encoder_function
from ranking.tables import ReadOptions, read_new_rows, read_table


def typed_frame(rows, seed):
    random = np.random.default_rng(seed)
    words = ["late", "broken", "fine", "great value", f"word{seed}", "late late"]
    hours = pd.to_timedelta(random.integers(-9000, 9000, rows), "h")
    frame = pd.DataFrame(
        {
            "amount": random.lognormal(size=rows) * (1 + 9 * seed),
            "shop": pd.Categorical(random.zipf(1.2, rows).astype(str)),
            "opened": (pd.Timestamp("1970-03-01") + hours).astype("datetime64[us]"),
            "count": random.integers(-seed, 3 + seed, rows).astype(float),
            "remark": pd.array([" ".join(random.choice(words, 3)) for _ in range(rows)], "string"),
            "plan": pd.Categorical(random.choice(["a", "b", f"c{seed}"], rows)),
            "closed": (pd.Timestamp("2024-02-29") - 3 * hours).astype("datetime64[us]"),
        }
    )
    return frame.mask(random.random(frame.shape) < 0.1).assign(constant=1.0 + seed * frame.amount)


def assert_same(members, task="regression", columns=slice(None)):
    train, new = (typed_frame(*each).loc[:, columns] for each in ((120, 0), (30, 1)))
    y = np.arange(len(train)) % 3
    blend = BlendedRegressor(members) if task == "regression" else BlendedClassifier(members, y[:3])
    blend.fit(train, y + typed_frame(120, 0)["count"].fillna(0) * (task == "regression"))
    quick = for_few_rows(blend)
    for rows in (new, train[:30], new[:1]):
        np.testing.assert_allclose(quick.output(rows), blend.output(rows), 1e-6, 1e-7)


def member(entry):
    steps = dict(entry.recipe.steps())
    return Member(1.0, build(steps["encode"]), build(steps["model"]))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_every_preparation_pipeline_and_forest_predicts_the_same(task):
    entries = configurations(task)
    simple = next(e for e in entries if e.name in ("logistic-ridge", "ridge-tuned"))
    with_gaps = {Columns.RICH, Columns.UNTOUCHED, *VIEWS}
    for columns in {entry.recipe.columns for entry in entries} - with_gaps:
        assert_same([member(replace(simple, columns=columns))], task)
    for entry in entries:
        if re.search(
            "additive-rich|quadratic|smooth-single|xgboost-shallow|forest-cal|extra-trees|laplace|log-scale",
            entry.name,
        ):
            assert_same([member(entry)], task)


@pytest.mark.parametrize("column", ["amount", "shop", "opened", "remark"])
def test_so_does_a_table_of_one_kind_of_column(column):
    entries = [
        e
        for e in configurations("regression")
        if e.name in ("ridge-tuned", "additive-rich", "laplace-on-derived")
    ]
    assert_same([member(entry) for entry in entries], columns=[column])


def test_a_model_that_needs_a_frame_still_gets_one():
    numbers = make_column_transformer(
        (SimpleImputer(), make_column_selector(dtype_include="number"))
    )
    assert_same([Member(1.0, RichColumns(), make_pipeline(numbers, StandardScaler(), Ridge()))])


@pytest.mark.parametrize("cell", [0, 2, 1.5, 1e9, -1e-9, np.nan, np.inf, True, "1.5", 2**70, None])
def test_one_row_of_numbers_is_read_and_warned_of_as_any_other(cell):
    def read(**keywords):
        told = []
        (piece,) = read_new_rows(row, layout, warn=told.append, **keywords)
        return piece.features, told

    train = pd.DataFrame({"a": np.arange(60) / 7, "b": np.arange(60) % 17 * 1.5})
    layout = read_table(train.assign(y=np.arange(60) % 7 / 3), ReadOptions("y")).layout
    row = pd.DataFrame({"b": [3], "note": ["x"], "a": [cell]}, [5])
    (quick, quick_warnings), (whole, warnings) = read(), read(keep=())
    pd.testing.assert_frame_equal(quick, whole)
    assert quick_warnings == warnings and list(whole) == ["a", "b"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "columns", [slice(None), ["shop", "plan"], ["amount", "count"], ["remark"]]
)
@pytest.mark.parametrize("classes", [1, 3])
def test_every_derived_column_and_linear_score_is_the_same(columns, classes):
    train, new = (typed_frame(*each).loc[:, columns] for each in ((300, 0), (30, 1)))
    y = np.arange(300) % classes if classes > 1 else np.sin(np.arange(300))
    encoder = EngineeredColumns(("arithmetic", "groups", "pairs"), 500, linear=True).fit(train, y)
    encode, kinds = encoder_function(encoder)[0], {n: column_kind(c) for n, c in train.items()}
    for rows in (new, train[:30], new[:1]):
        np.testing.assert_allclose(
            encode(UnpackedRows(rows, kinds)), encoder.transform(rows), 1e-6, 1e-5
        )
