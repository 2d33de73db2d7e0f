import json

import pytest

from ranking.catalogue import configurations
from ranking.catalogue.calls import build
from ranking.catalogue.custom.codec import MAX_BYTES, recipe_from_json, recipe_to_json
from ranking.catalogue.custom.description import describe
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task


def svm(**keywords):
    return {"version": 1, "model": {"call": "sklearn.svm.SVC", "keywords": keywords}}


@pytest.mark.parametrize("task", Task)
def test_every_entry_of_the_catalogue_passes_the_guard_and_comes_back_the_same(task):
    for entry in configurations(task):
        text = json.dumps(recipe_to_json(entry.recipe), allow_nan=False)
        assert "ranking." not in text
        assert recipe_from_json(json.loads(text)) == entry.recipe
        assert describe(entry.model).task == task


def test_the_first_version_of_the_format_stays_readable():
    weighted = svm(class_weight={"dict": [[0, 1], ["1", 7.0]]}, C={"float": "1e+20"})["model"]
    stored = {"call": "autogrd.Calibrated", "arguments": [weighted]}
    sent = {"version": 1, "columns": "ranked", "model": stored}
    recipe = recipe_from_json(sent)
    inner = build(recipe.model).estimator
    assert (inner.class_weight, inner.C) == ({0: 1, "1": 7.0}, 1e20)
    assert recipe_to_json(recipe) == sent
    assert (describe(recipe.model).library, describe(recipe.model).family) == ("svm", "svm")


def nested(depth):
    value = []
    for _ in range(depth):
        value = [value]
    return value


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (None, "A recipe is"),
        ("sklearn.svm.SVC", "A recipe is"),
        (svm() | {"columns": "other"}, "A recipe is"),
        (svm() | {"columns": []}, "A recipe is"),
        (svm() | {"version": 2}, "later release"),
        (svm(C=nested(5000)), "nested more than"),
        (svm(C={"other": nested(5000)}), "cannot stand"),
        (svm(kernel="x" * MAX_BYTES), "larger than"),
        (svm(C=float("nan")), "cannot stand"),
        (svm(C={"float": "nan"}), "cannot stand"),
        (svm(kernel="\ud800"), "cannot stand"),
        (svm(kernel="a\0"), "cannot stand"),
        (svm(class_weight={"dict": [[[], 1]]}), "cannot stand"),
        (svm(class_weight={"dict": [1]}), "cannot stand"),
        (svm(**{"C=1, gamma": 2}), "cannot stand"),
        (svm(C={"name": "numpy.float32; print"}), "not a name"),
        (svm(C={"call": "print"}), "not a name"),
    ],
    ids=lambda part: part if isinstance(part, str) else "",
)
def test_malformed_json_is_refused_with_its_fault(sent, message):
    with pytest.raises(InputError, match=message):
        recipe_from_json(sent)


def test_a_recipe_sent_as_json_loses_its_thread_counts_at_any_depth():
    forest = {"call": "sklearn.ensemble.RandomForestClassifier", "keywords": {"n_jobs": 500}}
    grid = {"dict": [["n_jobs", [500]], ["max_depth", [2, 3]]]}
    search = {
        "call": "sklearn.model_selection.GridSearchCV",
        "keywords": {"estimator": forest, "param_grid": grid, "n_jobs": 500},
    }
    built = build(recipe_from_json({"version": 1, "model": search}).model)
    assert (built.n_jobs, built.estimator.n_jobs) == (None, None)
    assert built.param_grid == {"max_depth": [2, 3]}
