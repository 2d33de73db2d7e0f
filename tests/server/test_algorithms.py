"""Algorithms' names and the team's recipes: who may know of them, and how they are run."""

import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ranking.catalogue.custom.capture import capture
from ranking.catalogue.custom.codec import recipe_to_json
from tests.harness.inline import run_jobs
from tests.server.cast import expect, names, result


@pytest.fixture
def private(owner):
    return owner.add_profile(1, visibility="private")


def recipe(strength=1.0):
    numbers = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number"))
    )
    return recipe_to_json(capture(make_pipeline(numbers, LogisticRegression(C=strength))))


def register(person, status=201, name="ours", strength=1.0, **fields):
    body = {"name": name, "recipe": recipe(strength), **fields}
    return expect(person.post("algorithms/", body), status)


def families(person, name):
    return [row["family"] for row in person.list("algorithms/", search=name)]


def test_a_private_name_fixes_nothing_and_cannot_be_guessed(owner, teammate, dataset, private):
    def guesses():
        return [
            teammate.post("evaluations/", result(dataset, "hush net")).json(),
            teammate.get(f"datasets/{dataset}/trials/", algorithm="hush net").json(),
            teammate.list("algorithms/", search="hush"),
            teammate.list("metrics/"),
        ]

    before = guesses()
    owner.submit(private, {"Hush-Net": 0.8}, family="svm", metric="mcc")
    assert guesses() == before
    receipt = teammate.submit(dataset, {"hush net": 0.8}, family="boosting")
    assert receipt["new_algorithms"] == ["hush net"]
    assert families(teammate, "hush") == ["boosting"]
    assert owner.list("evaluations/", dataset=private)[0]["family"] == "svm"


def test_its_owner_need_not_give_a_private_names_family_twice(owner, dataset, private):
    owner.submit(private, {"our-net": 0.8}, family="svm")
    assert expect(owner.post("evaluations/", result(dataset, "our-net")), 201)["family"] == "svm"


def test_names_are_shared_and_hidden_with_their_dataset(owner, teammate, dataset, private):
    owner.submit(private, {"our-net": 0.8, "our-tree": 0.7}, family="svm")
    teammate.submit(dataset, {"our-net": 0.6}, family="boosting")
    owner.patch(f"datasets/{private}/", {"visibility": "team"})
    assert families(owner, "our-") == families(teammate, "our-") == ["boosting", "svm"]
    assert teammate.read(f"datasets/{private}/best/")["algorithm"] == "our-net"

    owner.patch(f"datasets/{private}/", {"visibility": "private"})
    assert families(teammate, "our-") == ["boosting"]
    expect(owner.delete(f"datasets/{dataset}/"), 204)
    assert families(teammate, "our-") == []
    assert owner.read(f"datasets/{private}/best/")["algorithm"] == "our-net"
    expect(owner.delete(f"datasets/{private}/"), 204)
    assert families(owner, "our-") == []


@pytest.mark.parametrize(
    ("new", "warned"),
    [
        (["run-0"], True),
        (["3f9a1c07d2b84e6f"], True),
        (["bold-owl-312"], True),
        ([f"model_v{n}" for n in range(5)], True),
        (["resnet-18", "c5.0", "our-net-2"], False),
    ],
)
def test_names_that_look_like_run_ids_get_a_warning(owner, dataset, new, warned):
    notes = owner.submit(dataset, dict.fromkeys(new, 0.8), family="other")["notes"]
    assert any("look like run ids" in note for note in notes) == warned


def test_there_is_a_limit_on_names_which_private_ones_do_not_use_up(
    owner, dataset, private, monkeypatch
):
    stored = owner.read("algorithms/", task="classification")["count"]
    monkeypatch.setenv("AUTOGRD_MAX_ALGORITHMS", str(stored + 1))
    owner.submit(private, {"one": 0.8, "two": 0.7}, family="other")
    owner.submit(dataset, {"three": 0.8}, family="other")
    refusal = expect(owner.post("evaluations/", result(dataset, "four", family="other")), 400)
    assert "AUTOGRD_MAX_ALGORITHMS" in refusal["detail"]


def test_a_changed_recipe_is_a_new_version_and_the_same_one_is_not(owner, teammate):
    first = register(owner)
    assert (first["version"], first["author"], first["runnable"]) == (1, "olga", True)
    assert (first["task"], first["family"]) == ("classification", "logistic-regression")
    assert register(teammate, 200) == first
    register(teammate, strength=0.5, new_version=True)
    versions = owner.list(f"algorithms/{first['id']}/versions/")
    assert [(each["author"], each["recipe"]) for each in versions] == [
        ("tom", recipe(0.5)),
        ("olga", recipe()),
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "XGBClassifier"}, "a name of its own"),
        ({"name": "logistic-ridge"}, "a name of its own"),
        ({"task": "regression"}, "another task"),
        ({"recipe": {"version": 1, "columns": "raw", "model": {"call": "os.getcwd"}}}, "getcwd"),
        ({"recipe": "sklearn.svm.SVC()"}, "recipe"),
    ],
)
def test_a_recipe_that_cannot_be_kept_is_refused(owner, change, cause):
    assert cause in register(owner, 400, **change)["detail"]
    assert owner.list("algorithms/", search="ours") == []


@pytest.mark.slow
def test_a_teammate_verifies_a_recipe_and_the_champion_is_the_version_scored(
    owner, teammate, table
):
    register(owner)
    expect(teammate.post(f"datasets/{table}/verify/", {"algorithms": ["Ours"]}), 202)
    register(owner, strength=0.5)  # after the job was queued
    (job,) = run_jobs("evaluate")
    assert job.state == "done", job.error
    champion = teammate.read(f"datasets/{table}/best/")
    assert (champion["params"], champion["recipe"]) == ({"version": 1}, recipe())
    assert champion["low"] < champion["value"]


def test_advice_shows_a_recipes_code_as_soon_as_it_is_registered(owner, teammate, taught, dataset):
    path = f"datasets/{dataset}/recommendation/"
    assert "ours" not in names(teammate.read(path)["algorithms"])
    register(owner, strength=0.25)
    (pick,) = [pick for pick in teammate.read(path)["algorithms"] if pick["name"] == "ours"]
    assert "C=0.25" in pick["code"]
    assert (pick["runnable"], pick["recipe"]) == (True, recipe(0.25))


def test_a_name_that_stands_for_a_teammates_work_is_not_taken_unasked(owner, teammate, dataset):
    boosting = {"version": 1, "columns": "rich", "model": {"call": "lightgbm.LGBMClassifier"}}
    first = register(owner, name="our-lgbm", recipe=boosting)
    refusal = register(teammate, 400, name="Our LGBM")["detail"]
    assert "'our-lgbm' is a recipe of olga's" in refusal
    assert owner.read(f"algorithms/{first['id']}/") == first
    second = register(teammate, name="Our LGBM", new_version=True)
    assert (second["id"], second["version"]) == (first["id"], 2)
    assert (first["family"], second["family"]) == ("boosting", "logistic-regression")

    owner.submit(dataset, {"house-model": 0.8}, family="svm")
    assert "other people's results" in register(teammate, 400, name="house-model")["detail"]
    register(owner, name="house-model")


def test_a_description_that_its_author_wrote_outlasts_a_new_version(owner, teammate):
    path = f"algorithms/{register(owner)['id']}/"
    expect(teammate.patch(path, {"description": "Mine now."}), 403)
    expect(owner.patch(path, {"description": "Scales first."}), 200)
    assert register(owner, strength=2)["description"] == "Scales first."
    assert register(owner, 200, strength=2, description="Lighter.")["description"] == "Lighter."
    assert register(teammate, 200, strength=2, description="Mine.")["description"] == "Lighter."


@pytest.mark.slow
def test_a_retired_recipe_keeps_its_results_but_is_neither_advised_nor_run(
    owner, teammate, admin, taught, table
):
    def is_advised():
        return "ours" in names(teammate.read(f"datasets/{table}/recommendation/")["algorithms"])

    path = f"algorithms/{register(owner)['id']}/"
    for dataset in (*taught, table):
        owner.submit(dataset, {"ours": 0.99}, params={"version": 1})
    run_jobs("train")
    assert is_advised()
    expect(teammate.patch(path, {"retired": True}), 403)
    assert expect(admin.patch(path, {"retired": True}), 200)["retired"]
    assert register(owner, 200)["retired"]  # a notebook that is run again does not undo it
    assert not is_advised()
    expect(teammate.post(f"datasets/{table}/verify/", {"algorithms": ["ours"]}), 400)
    assert teammate.read(f"datasets/{table}/best/")["recipe"] == recipe()
    expect(owner.patch(path, {"retired": False}), 200)
    assert is_advised()


def test_a_private_recipe_stays_with_its_dataset(owner, teammate, admin, private):
    register(teammate, 404, dataset=private)
    hidden = register(owner, dataset=private)
    expect(teammate.get(f"algorithms/{hidden['id']}/versions/"), 404)
    assert register(teammate, strength=2)["version"] == 1
    owner.patch(f"datasets/{private}/", {"visibility": "team"})
    assert names(teammate.list("algorithms/", search="ours")) == [
        "ours",
        f"ours (dataset {private})",
    ]


def test_a_pinned_model_does_not_tell_a_name_that_became_private(
    owner, teammate, admin, accuracy_alone
):
    ours = [owner.add_profile(seed) for seed in range(3)]
    for each in ours:
        owner.submit(each, {"hush-net": 0.9}, family="NNET")
        owner.submit(each, {"svm": 0.8, "knn": 0.7})
    run_jobs("train")
    model = admin.list("models/")[0]["id"]
    admin.post(f"models/{model}/pin/")
    pages = [f"datasets/{teammate.add_profile(9)}/recommendation/", f"models/{model}/"]
    assert all(b"hush-net" in teammate.get(page).content for page in pages)
    for each in ours:
        owner.patch(f"datasets/{each}/", {"visibility": "private"})
    assert not any(b"hush" in teammate.get(page).content for page in pages)
    assert names(teammate.read(pages[0], top=1)["algorithms"]) == ["svm"]
