import numpy as np
import pytest

from autogrd_kb.advice import loaded_models, training
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.advice.serving import install
from autogrd_kb.datasets.models import DatasetProfile
from autogrd_kb.datasets.revisions import retrain
from tests.harness.inline import run_jobs
from tests.server.cast import expect, made_up_profile


def served(person):
    (model,) = person.list("models/", metric="accuracy", served="true")
    return model


def advised_by(person, dataset):
    return person.read(f"datasets/{dataset}/recommendation/")["model"]["version"]


def contribute(person, dataset):
    person.submit(dataset, {"svm": 0.81})
    run_jobs("train")


def test_a_model_says_what_it_was_trained_on(owner, taught):
    owner.patch(f"datasets/{taught[0]}/", {"group": "table-101"})
    run_jobs("train")
    model = served(owner)
    assert (model["version"], model["datasets"], model["groups"]) == (2, 4, 3)
    assert model["results"] == 12
    assert owner.list("models/", task="regression") == []


def test_nothing_is_retrained_when_nothing_changed_unless_an_admin_asks(admin, taught):
    admin.add_profile(9)
    run_jobs("train")
    assert served(admin)["version"] == 1
    expect(admin.post("models/retrain/"), 202)
    run_jobs("train")
    assert served(admin)["version"] == 2


@pytest.mark.slow
def test_results_count_once_their_dataset_is_ready(owner, taught):
    owner.submit(owner.add_table(), {"svm": 0.8, "knn": 0.7})
    run_jobs("train")
    assert served(owner)["datasets"] == 4
    run_jobs()
    assert served(owner)["datasets"] == 5


def test_results_that_arrive_during_a_training_get_another(owner, taught, monkeypatch):
    train = training.train

    def interrupted(*arguments, **options):
        monkeypatch.setattr(training, "train", train)
        owner.submit(taught[1], {"mlp": 0.5})
        return train(*arguments, **options)

    monkeypatch.setattr(training, "train", interrupted)
    owner.submit(taught[0], {"mlp": 0.5})
    assert len(run_jobs("train")) == 2
    assert served(owner)["results"] == 14


def test_an_overtaken_workers_model_is_dropped(owner, taught):
    first = TrainedModel.objects.get(metric__name="accuracy")
    contribute(owner, taught[0])
    late = install(
        first.metric, loaded_models.load(first), revision=first.revision, evidence_hash=""
    )
    assert late is None
    assert served(owner)["version"] == 2


def test_a_pinned_model_is_served_until_it_is_unpinned(admin, taught):
    first = served(admin)["id"]
    contribute(admin, taught[0])
    assert expect(admin.post(f"models/{first}/pin/"), 200)["pinned"]
    contribute(admin, taught[1])
    assert advised_by(admin, taught[0]) == 1
    expect(admin.post(f"models/{first}/unpin/"), 200)
    assert advised_by(admin, taught[0]) == 3


def test_a_damaged_model_falls_back_to_the_one_before_and_is_rebuilt(admin, taught):
    contribute(admin, taught[0])
    damaged = served(admin)["id"]
    TrainedModel.objects.filter(pk=damaged).update(artefact=b"not a model")
    assert advised_by(admin, taught[0]) == 1
    assert "damaged" in expect(admin.post(f"models/{damaged}/pin/"), 400)["detail"]
    run_jobs("train")
    assert advised_by(admin, taught[0]) == 3


def test_training_replaces_a_damaged_model_that_nobody_has_asked_yet(owner, taught):
    TrainedModel.objects.update(artefact=b"")
    retrain("classification", force=True)
    assert {job.state for job in run_jobs("train")} == {"done"}
    assert advised_by(owner, taught[0]) == 2


@pytest.mark.slow
def test_a_planted_rule_is_shown_with_the_hierarchy_and_the_report(owner, viewer, accuracy_alone):
    random = np.random.default_rng(0)
    for seed in range(40):
        sign = 1 if seed % 2 else -1
        values = [sign * random.uniform(0.3, 0.9), *[0.0] * 104]
        dataset = owner.add_profile(seed, profile=made_up_profile(values=values))
        owner.submit(dataset, {"svm": 0.8 + sign / 10, "knn": 0.8})
    run_jobs("train")

    model = viewer.read(f"models/{served(viewer)['id']}/")
    (root,) = model["hierarchy"]
    assert sorted(root["left"] + root["right"]) == ["knn", "svm"]
    assert model["reports"]["algorithm"]["groups"] == 40
    rule = viewer.list("rules/", metric="accuracy", passed="true")[0]
    assert (rule["support"], rule["precision"], rule["model"]) == (20, 1, model["id"])
    assert sorted(rule["favours"] + rule["over"]) == ["knn", "svm"]


def test_one_damaged_profile_is_named_and_the_rest_are_learned_from(owner, taught, caplog):
    DatasetProfile.objects.filter(dataset=taught[0]).update(data={"format": "torn"})
    owner.submit(taught[1], {"mlp": 0.6})
    (job,) = run_jobs("train")
    assert job.state == "done"
    assert owner.list("models/", served="true")[0]["datasets"] == 3
    assert "'table-100'" in caplog.text
    assert "profile is damaged" in owner.read(f"datasets/{taught[0]}/")["warnings"][0]
