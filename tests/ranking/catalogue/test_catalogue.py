import numpy as np
import pytest
from sklearn.base import is_classifier
from threadpoolctl import threadpool_limits

from ranking.catalogue import configurations, find_configuration, runnable
from ranking.catalogue.calls import Module
from ranking.catalogue.recipe import Recipe, build
from ranking.profiles.vocabulary import PROBES
from ranking.vocabulary.families import families_of
from ranking.vocabulary.tasks import Task
from tests.ranking.frames import awkward_frame, shaped, table_of

ENTRIES = [(task, entry.name) for task in Task for entry in configurations(task)]
# scikit-learn's networks take weights from 1.7 on, so they may do either.
NETWORKS = {"mlp-small", "mlp-deep"}

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.slow
@pytest.mark.parametrize(("task", "name"), ENTRIES)
def test_every_entry_learns_an_awkward_frame_and_its_code_is_the_same_model(task, name):
    entry, frame = find_configuration(name, task), awkward_frame(task)
    if name.startswith("catboost"):
        frame = frame[1:]  # without the third class
    layout = table_of(frame, task).layout
    X, y = frame.drop(columns="y"), frame["y"]
    unseen = X.assign(colour="violet")
    pasted = {"__name__": __name__, "frame": frame}

    with threadpool_limits(1):
        exec(entry.code(layout), pasted)
        model = entry.estimator(layout).fit(X, y)

        assert is_classifier(model) == (task == Task.CLASSIFICATION)
        assert model.score(X, y) > 0.6
        assert len(model[:-1].get_feature_names_out()) == model[:-1].transform(X).shape[1]
        np.testing.assert_array_equal(model.predict(unseen), pasted["model"].predict(unseen))
        if task == Task.CLASSIFICATION:
            np.testing.assert_allclose(model.predict_proba(unseen).sum(axis=1), 1, rtol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("task", "name"), ENTRIES)
def test_every_entry_follows_the_rows_that_weigh_more_or_says_that_it_cannot(task, name):
    trusted = np.arange(200) % 2 == 0
    frame = shaped(lambda a, *_: np.where(trusted, a, -a), 200)
    X, y = frame.drop(columns="y"), frame["y"] > 0 if task == Task.CLASSIFICATION else frame["y"]
    entry = find_configuration(name, task)
    model = entry.estimator()

    try:
        model.fit(X, y, sample_weight=np.where(trusted, 2, 0.01))
    except ValueError as refusal:
        assert not entry.abilities.weights or name in NETWORKS
        assert "cannot take sample_weight" in str(refusal)
    else:
        assert entry.abilities.weights
        new = X.assign(b=X["c"], c=X["b"])
        if (task, name) == (Task.REGRESSION, "extra-trees-deep"):  # each row has its own leaf
            assert (model.predict(new) != model.fit(X, y).predict(new)).any()
        else:
            assert model.score(new[trusted], y[trusted]) > model.score(new[~trusted], y[~trusted])


@pytest.mark.parametrize("task", Task)
def test_the_catalogue_covers_every_family_under_unique_names(task):
    entries = configurations(task)

    assert {entry.family for entry in entries} == {family.name for family in families_of(task)}
    assert len({entry.name for entry in entries}) == len(entries)
    assert all(entry.probes for entry in entries)
    assert {probe for entry in entries for probe in entry.probes} <= PROBES.keys()


def test_the_lasso_drops_useless_features():
    frame = shaped(lambda a, *_: a > 0, 60)
    entry = find_configuration("glm-lasso", Task.CLASSIFICATION)

    model = entry.estimator().fit(frame.drop(columns="y"), frame["y"])

    assert np.count_nonzero(model["model"].estimators_[0].coef_) < 4


def test_an_entry_is_not_runnable_beyond_its_limits():
    assert "gp-matern" in runnable(Task.REGRESSION, 500, 10, 0)
    assert "gp-matern" not in runnable(Task.REGRESSION, 50_000, 10, 0)
    assert "extra-trees-calibrated" in runnable(Task.CLASSIFICATION, 1_500, 10, 300)
    assert "extra-trees-calibrated" not in runnable(Task.CLASSIFICATION, 9_000, 10, 300)


def test_a_recipe_names_its_packages_and_how_to_install_an_absent_one():
    absent = Recipe(Module("no_such_library.trees").Forest())

    assert find_configuration("lightgbm-deep", Task.REGRESSION).recipe.packages == (
        "lightgbm",
        "sklearn",
    )
    assert absent.install_command == "pip install no_such_library"
    with pytest.raises(ImportError, match="pip install no_such_library"):
        build(absent.model)


@pytest.mark.parametrize(
    ("classes", "given", "coded"),
    [
        (("no", "yes"), {"yes": 7, "no": 1}, {1: 7, 0: 1}),
        (("1", "0"), {0: 1, 1: 7}, {1: 1, 0: 7}),
        (("no", "yes"), {0: 1, 1: 7}, {0: 1, 1: 7}),
    ],
)
def test_class_weights_follow_their_labels_into_the_runner(classes, given, coded):
    recipe = Recipe(Module("sklearn.svm").SVC(class_weight=given))

    assert recipe.for_class_codes(classes).model.keywords == {"class_weight": coded}
