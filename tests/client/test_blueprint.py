"""A team's pipeline behind the parser predicts as it does on the frame that pandas loads."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector as selector
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from autogrd.algorithm_spec import AlgorithmSpec
from ranking.catalogue.custom.capture import capture
from ranking.catalogue.custom.codec import recipe_to_json
from ranking.tables import ReadOptions, read_table
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

_draw = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "id": np.arange(80),
        "spend": _draw.normal(size=80),
        "visits": _draw.integers(0, 30, 80),
        "is_new": _draw.random(80) < 0.5,
        "plan": pd.Series(_draw.choice(["basic", "plus", "max"], 80), dtype=object),
        "month": 3,
    }
)
Y = (X.spend + X.is_new + _draw.normal(size=80) > 0.5).astype(int)
LAYOUT = read_table(X.assign(y=Y), ReadOptions("y")).layout


@pytest.mark.parametrize(
    ("branches", "is_parsed"),
    [
        ([(OneHotEncoder(), selector(dtype_include=object))], True),
        ([(StandardScaler(), selector("spend|plan|is_new", dtype_exclude=object))], True),
        ([(StandardScaler(), selector("visits|spend", dtype_include="int64"))], True),
        ([(StandardScaler(), ["is_new", "spend"]), (CountVectorizer(), "plan")], True),
        ([("drop", ["id", "month"]), (StandardScaler(), ["spend"])], True),
        ([(StandardScaler(), ["spend", "month"])], False),
        ([(StandardScaler(), [1, 2])], False),
        ([(StandardScaler(), slice(1, 3))], False),
    ],
)
def test_a_pipeline_finds_the_columns_that_its_author_meant(branches, is_parsed):
    model = LogisticRegression(class_weight={0: 1, 1: 7})
    original = make_pipeline(make_column_transformer(*branches), model)
    blueprint = AlgorithmSpec("ours", Task.CLASSIFICATION, {}, recipe_to_json(capture(original)))
    rebuilt = blueprint.estimator(LAYOUT).fit(X, Y)
    assert ("parse" in rebuilt.named_steps) == is_parsed
    np.testing.assert_allclose(rebuilt.predict_proba(X), original.fit(X, Y).predict_proba(X))


def test_an_advised_estimator_that_was_tuned_can_be_registered():
    tuned = (
        AlgorithmSpec("logistic-ridge", Task.CLASSIFICATION)
        .estimator(LAYOUT)
        .set_params(model__C=9)
    )
    blueprint = AlgorithmSpec("ours", Task.CLASSIFICATION, {}, recipe_to_json(capture(tuned)))
    predicted = blueprint.estimator(LAYOUT).fit(X, Y).predict_proba(X)
    np.testing.assert_array_equal(predicted, tuned.fit(X, Y).predict_proba(X))


def test_a_recipe_from_a_server_is_checked_again_before_it_is_built():
    sent = {"version": 1, "model": {"call": "builtins.print"}}
    with pytest.raises(InputError, match="cannot be part of a recipe"):
        AlgorithmSpec("theirs", Task.CLASSIFICATION, {}, sent).estimator(LAYOUT)
