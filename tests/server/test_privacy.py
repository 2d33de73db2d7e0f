"""Whatever one member does in private, all that another can fetch stays as it was."""

import difflib
import random
import re
from contextlib import contextmanager

import pytest
from django.apps import apps
from django.core.cache import cache
from django.core.management.sql import emit_post_migrate_signal
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, reverse

from autogrd_kb.datasets.models import Dataset
from tests.harness.inline import run_jobs
from tests.harness.receiver import Receiver
from tests.server.cast import expect, result
from tests.server.private_actions import SECRET, PrivateWork

# The record that a number in an address names, by the word before it.
RECORDS = {
    "algorithms": "evaluations.Algorithm",
    "datasets": "datasets.Dataset",
    "evaluations": "evaluations.Evaluation",
    "fits": "fits.FittedModel",
    "imports": "imports.Import",
    "jobs": "jobs.Job",
    "models": "advice.TrainedModel",
    "predictions": "fits.Prediction",
    "results": "evaluations.Evaluation",
    "webhooks": "webhooks.Webhook",
}
GUESSES = ["name", "search", "q", "tag", "group", "algorithm", "dataset", "protocol", "metric"]
# Random in every page, or moving with the clock.
NOISE = re.compile(r"\b[A-Za-z0-9]{64}\b|nonce=\S+|<time.*?</time>|\b[0-9a-f]{24,32}\b")


def addresses():
    """Every route of the API and the portal, with the oldest and the newest records in it."""
    for namespace in ("api", "portal"):
        for route in get_resolver().namespace_dict[namespace][1].url_patterns:
            name, arguments = f"{namespace}:{route.name}", list(route.pattern.regex.groupindex)
            if re.search("schema|docs|sign-on", name):
                continue
            if not arguments:
                yield reverse(name)
            elif arguments == ["pk"] and (
                kind := RECORDS.get(reverse(name, args=[0]).split("/0/")[0].rpartition("/")[2])
            ):
                ids = sorted(apps.get_model(kind).objects.values_list("pk", flat=True))
                yield from (reverse(name, args=[pk]) for pk in {*ids[:1], *ids[-3:]})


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


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=pytest.mark.slow) for seed in range(2)])
def test_no_sequence_of_private_actions_changes_what_another_can_fetch(
    owner, teammate, taught, table, settings, seed
):
    with Receiver() as theirs, Receiver() as own:
        settings.WEBHOOK_HOSTS = ["127.0.0.1"]
        events = ["job.done", "job.failed", "best.changed"]
        run_jobs()
        emit_post_migrate_signal(0, False, "default")  # `taught` removed metrics that a fit needs
        expect(teammate.post("webhooks/", {"url": theirs.url, "events": events}), 201)
        with undone():
            work = PrivateWork(owner, own.url, random.Random(seed))
            work.do_everything()
            run_jobs()
            # Asking for advice leaves a record of one's own, so those are listed first.
            paths = sorted(addresses(), key=lambda path: "/recommendations/" not in path)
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
    wanted = (path for path in addresses() if re.search(r"/(datasets|activity)/(\d+/)?$|^/$", path))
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
