"""Whatever one member does in private, all that another can fetch stays as it was."""

import difflib
import random
import re
from contextlib import contextmanager

import pytest
from django.core.cache import cache
from django.core.management.sql import emit_post_migrate_signal
from django.db import transaction
from django.test import Client
from sklearn.linear_model import LogisticRegression

from autogrd_kb.advice import knowledge, training
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.datasets.models import Dataset
from ranking.catalogue.custom.capture import capture
from ranking.catalogue.custom.codec import recipe_to_json
from tests.harness.inline import run_jobs
from tests.harness.receiver import Receiver
from tests.portal.visitor import rows_of
from tests.server.cast import expect, names, result
from tests.server.everything import addresses
from tests.server.private_actions import SECRET, PrivateWork

GUESSES = ["name", "search", "q", "tag", "group", "algorithm", "dataset", "protocol", "metric"]
# Random in every page, or moving with the clock.
NOISE = re.compile(r"\b[A-Za-z0-9]{64}\b|nonce=\S+|<time.*?</time>|\b[0-9a-f]{24,32}\b")


def oldest_and_newest(records):
    every = list(records)
    return {*every[:1], *every[-3:]}


def fetch_all(person, paths, dataset):
    browser = Client()
    browser.force_login(person.user)
    cache.clear()
    replies = {path: browser.get(path) for path in paths}
    for path in [
        path
        for path in paths
        if not re.search(r"\d/.*\d", path) and replies[path].status_code in (200, 400, 404)
    ]:
        if re.fullmatch(
            r"(/api/v1)?/(datasets|algorithms|evaluations|results|groups|groups/best)/", path
        ):
            replies |= {f"{path}?{name}": browser.get(path, {name: SECRET}) for name in GUESSES}
    # A name, a family or a key can also be guessed by using it.
    for name in (SECRET, f"{SECRET}-pipeline"):
        guess = result(dataset, name, family="svm", key=SECRET)
        with undone():
            receipt = person.post("evaluations/", [guess]).json()
            replies[f"submitting {name}"] = {k: v for k, v in receipt.items() if "ids" not in k}
    return {path: _text(reply) for path, reply in replies.items()}


def _text(reply):
    if isinstance(reply, dict):
        return str(reply)
    return NOISE.sub("", f"{reply.status_code} {reply.getvalue().decode(errors='replace')}")


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@pytest.mark.slow
def test_no_sequence_of_private_actions_changes_what_another_can_fetch(
    owner, teammate, taught, table, settings
):
    with Receiver() as theirs, Receiver() as own:
        settings.WEBHOOK_HOSTS = ["127.0.0.1"]
        events = ["job.done", "job.failed", "best.changed"]
        run_jobs()
        emit_post_migrate_signal(0, False, "default")  # `taught` removed metrics that a fit needs
        expect(teammate.post("webhooks/", {"url": theirs.url, "events": events}), 201)
        with undone():
            work = PrivateWork(owner, own.url, random.Random(0))
            work.do_everything()
            run_jobs()
            # Asking for advice leaves a record of one's own, so those are listed first.
            paths = sorted(
                addresses(oldest_and_newest), key=lambda path: "/recommendations/" not in path
            )
            after = fetch_all(teammate, paths, taught[0])
        before = fetch_all(teammate, paths, taught[0])

    assert own.requests
    assert theirs.requests == []
    assert sum(text.startswith("200") for text in before.values()) > 60
    changes = {
        path: [
            line
            for line in difflib.ndiff(before[path].split(), after[path].split())
            if line[0] in "+-"
        ][:20]
        for path in before
        if before[path] != after[path]
    }
    assert changes == {}


def seen_by(person):
    browser = Client()
    browser.force_login(person.user)
    cache.clear()
    wanted = (
        path
        for path in addresses(oldest_and_newest)
        if re.search(r"/(datasets|activity)/(\d+/)?$|^/$", path)
    )
    return " ".join(_text(browser.get(path)) for path in wanted)


@pytest.mark.parametrize(
    "since", [{}, {"name": "renamed"}, {"group": "other"}, {"target": "amount"}]
)
def test_running_a_notebook_again_does_not_share_what_was_made_private(owner, teammate, since):
    def notebook():
        return owner.add_table(name="churn", group="q3"), owner.add_profile(name="payroll")

    first = notebook()
    for dataset in first:
        expect(owner.patch(f"datasets/{dataset}/", {"visibility": "private"}), 200)
    expect(owner.patch(f"datasets/{first[0]}/", since), 200)
    again = notebook()
    assert teammate.list("datasets/") == []
    assert (again == first) is ("target" not in since)


def test_fresher_rows_under_the_name_of_a_dataset_made_private_are_private_too(owner):
    first = owner.add_table(1, name="churn")
    expect(owner.patch(f"datasets/{first}/", {"visibility": "private"}), 200)
    assert expect(owner.upload(2, name="churn"), 202)["visibility"] == "private"
    assert expect(owner.upload(2, name="another"), 202)["visibility"] == "team"


def test_a_table_that_was_always_private_can_be_added_again_for_the_team(owner, teammate):
    owner.add_table(visibility="private")
    shared = owner.add_table(visibility="team")
    assert [each["id"] for each in teammate.list("datasets/")] == [shared]


def groups():
    return {dataset.group_name for dataset in Dataset.objects.all()}


@pytest.mark.parametrize("typed", ["february", SECRET], ids=["as offered", "by its name"])
def test_joining_a_private_siblings_group_does_not_publish_its_name(owner, teammate, typed):
    owner.add_table(1, name=SECRET, visibility="private")
    shared = expect(owner.upload(2, name="february"), 202)
    assert shared["offered_group"] == "february"
    expect(owner.patch(f"datasets/{shared['id']}/", {"group": typed}), 200)
    assert groups() == {"february"}
    assert SECRET not in seen_by(teammate)


@pytest.mark.parametrize("copy", ["team", "private"])
@pytest.mark.parametrize("renamed", [False, True])
def test_a_dataset_made_private_takes_its_name_back_from_its_group(owner, teammate, copy, renamed):
    original = owner.add_table(name=SECRET)
    teammate.add_table(name="copy", visibility=copy)
    assert groups() == {SECRET}
    if renamed:
        expect(owner.patch(f"datasets/{original}/", {"name": f"{SECRET}-2"}), 200)
    expect(owner.patch(f"datasets/{original}/", {"visibility": "private"}), 200)
    assert SECRET not in seen_by(teammate)
    assert copy == "private" or groups() == {"copy"}


def test_sharing_a_corrected_copy_does_not_publish_the_private_originals_name(owner, teammate):
    original = owner.add_table(name=SECRET, visibility="private")
    owner.submit(original, {"svm": 0.8})
    copy = expect(owner.patch(f"datasets/{original}/", {"target": "amount"}), 201)["id"]
    expect(owner.patch(f"datasets/{copy}/", {"name": "amounts", "visibility": "team"}), 200)
    assert groups() == {"amounts"}
    assert SECRET not in seen_by(teammate)


def test_a_group_that_someone_typed_keeps_its_name(owner, teammate):
    first = owner.add_profile(1, name="churn", group="churn")
    teammate.add_profile(2, group="churn")
    expect(owner.patch(f"datasets/{first}/", {"visibility": "private"}), 200)
    assert groups() == {"churn"}


def test_a_shared_dataset_does_not_show_what_it_was_called_in_private(owner, teammate):
    dataset = owner.add_profile(name=SECRET, visibility="private")
    for change in ({"name": f"{SECRET}-2", "source": SECRET}, {"name": "plain", "source": ""}):
        expect(owner.patch(f"datasets/{dataset}/", change), 200)
    expect(owner.patch(f"datasets/{dataset}/", {"visibility": "team"}), 200)
    seen = seen_by(teammate)
    assert "visibility set to" in seen
    assert SECRET not in seen
    assert SECRET in seen_by(owner)


def history(person, dataset):
    browser = Client()
    browser.force_login(person.user)
    rows = rows_of(browser.get("/activity/", {"dataset": dataset, "csv": "activity"}))
    return [row["detail"] for row in rows]


def test_history_names_a_groups_first_dataset_only_while_the_reader_may_see_it(owner, teammate):
    first, relative = owner.add_profile(1, name=SECRET), teammate.add_profile(2)
    expect(teammate.patch(f"datasets/{relative}/", {"group": SECRET, "tags": ["b", "a"]}), 200)
    expect(owner.patch(f"datasets/{first}/", {"name": "renamed"}), 200)
    assert history(teammate, relative)[0] == "joined the group of renamed, tags set to “a, b”"
    expect(owner.patch(f"datasets/{first}/", {"visibility": "private"}), 200)
    assert history(teammate, relative)[0].startswith("joined the group of a private or deleted")
    assert history(owner, relative)[0].startswith("joined the group of renamed")


def test_past_advice_names_only_the_algorithms_that_the_reader_may_see(owner, teammate, taught):
    first, relative = owner.add_profile(1, group="g"), teammate.add_profile(2, group="g")
    owner.submit(first, {SECRET: 0.99}, family="boosting")
    owner.submit(first, {"svm": 0.6, "knn": 0.5})
    assert SECRET in names(teammate.read(f"datasets/{relative}/recommendation/")["algorithms"])
    expect(owner.patch(f"datasets/{first}/", {"visibility": "private"}), 200)
    theirs, own = (each.list("recommendations/")[0]["algorithms"] for each in (teammate, owner))
    assert set(theirs) == {"random-forest", "svm", "knn"}
    assert set(own) == {SECRET, *theirs}


def test_settings_from_another_private_dataset_are_advised_but_not_run(owner, taught):
    first = owner.add_profile(1, group="g", visibility="private")
    second = owner.add_table(group="g", visibility="private")
    run_jobs("profile")
    owner.submit(first, {"lightgbm": 0.99}, params={"num_leaves": 23})
    picks = owner.read(f"datasets/{second}/recommendation/")["algorithms"]
    (pick,) = (each for each in picks if each["name"] == "lightgbm")
    assert (pick["borrowed"], pick["runnable"], "23" in pick["code"]) == (True, False, True)
    asked = {"algorithms": ["lightgbm"]}
    refusal = expect(owner.post(f"datasets/{second}/verify/", asked), 400)
    assert "another private dataset" in refusal["detail"]
    expect(owner.patch(f"datasets/{first}/", {"visibility": "team"}), 200)
    expect(owner.post(f"datasets/{second}/verify/", asked), 202)


@pytest.mark.slow
@pytest.mark.parametrize(("module", "step"), [(knowledge, "read_boards"), (training, "train")])
def test_a_retraining_goes_on_without_a_dataset_that_goes_private_meanwhile(
    owner, taught, monkeypatch, module, step
):
    original = getattr(module, step)

    def and_go_private(*arguments, **options):
        outcome = original(*arguments, **options)
        if outcome:  # another metric's results may be read first, and there are none
            expect(owner.patch(f"datasets/{taught[0]}/", {"visibility": "private"}), 200)
        return outcome

    owner.submit(taught[0], {SECRET: 0.99}, family="boosting")
    monkeypatch.setattr(module, step, and_go_private)
    assert {(job.state, job.attempts) for job in run_jobs("train")} == {("done", 1)}
    assert {model.datasets for model in TrainedModel.objects.filter(version__gt=1)} == {3}


def test_only_admins_read_the_exception_that_a_job_crashed_with(owner, admin, monkeypatch):
    monkeypatch.setattr("autogrd_kb.datasets.tables.read_dataset", lambda dataset: {}[SECRET])
    dataset = owner.add_table()
    run_jobs("profile")
    for person in (owner, admin):
        browser = Client()
        browser.force_login(person.user)
        for path in ("/jobs/", "/jobs/?csv=jobs", "/api/v1/jobs/", f"/api/v1/datasets/{dataset}/"):
            assert (SECRET in _text(browser.get(path))) is (person is admin), path
    assert "An admin can read it" in owner.read(f"datasets/{dataset}/")["error"]


def test_going_private_says_which_copies_stay_shared(owner, teammate):
    original = owner.add_table(name="original")
    owner.submit(original, {"svm": 0.8})
    expect(owner.patch(f"datasets/{original}/", {"target": "amount"}), 201)
    teammate.add_table(name="theirs")
    teammate.add_table(name=SECRET, visibility="private")
    changed = expect(owner.patch(f"datasets/{original}/", {"visibility": "private"}), 200)
    (warning,) = changed["warnings"]
    assert re.findall(r"'(.*?)' \(dataset \d+, owned by (\w+)\)", warning) == [
        ("original (amount)", "olga"),
        ("theirs", "tom"),
    ]
    assert "stays shared" in seen_by(owner)


@pytest.mark.parametrize("seed", [1, 2], ids=["the same rows", "fresher rows"])
def test_an_upload_that_is_kept_private_says_why(owner, seed):
    first = owner.add_table(1, name="churn")
    assert (
        expect(owner.patch(f"datasets/{first}/", {"visibility": "private"}), 200)["warnings"] == []
    )
    (warning,) = expect(owner.upload(seed, name="churn"), 202)["warnings"]
    assert "kept private, because you made this table private" in warning


def test_a_recipe_goes_private_again_with_its_dataset_once_no_shared_one_uses_it(owner, teammate):
    def set_visibility(dataset, visibility):
        expect(owner.patch(f"datasets/{dataset}/", {"visibility": visibility}), 200)

    def recipes(person):
        found = person.list("algorithms/", page_size=1000)
        return [each["dataset"] for each in found if each["name"].startswith(SECRET)]

    first, second = owner.add_profile(1, visibility="private"), owner.add_profile(2)
    recipe = recipe_to_json(capture(LogisticRegression(C=7)))
    expect(owner.post("algorithms/", {"name": SECRET, "recipe": recipe, "dataset": first}), 201)
    set_visibility(first, "team")
    owner.submit(second, {SECRET: 0.8}, params={"version": 1})
    set_visibility(first, "private")
    assert recipes(teammate) == [None]

    set_visibility(second, "private")
    assert (recipes(teammate), sorted(recipes(owner))) == ([], [first, second])
    assert owner.read(f"datasets/{second}/best/")["recipe"] == recipe

    for dataset in (first, second):
        set_visibility(dataset, "team")
    assert recipes(teammate) == [None]


def test_a_dataset_takes_its_name_back_from_an_older_one_that_joined_its_group(owner, teammate):
    older, newer = teammate.add_profile(1, name="older"), owner.add_profile(2, name=SECRET)
    expect(teammate.patch(f"datasets/{older}/", {"group": SECRET}), 200)
    expect(owner.patch(f"datasets/{newer}/", {"visibility": "private"}), 200)
    assert groups() == {"older"}
