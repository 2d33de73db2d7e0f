"""Every route, as each kind of person, about a team dataset and about a private one."""

import io
import re
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, reverse
from rest_framework.test import APIClient

from autogrd_kb.accounts.people import invite
from autogrd_kb.advice.models import TrainedModel
from autogrd_kb.evaluations.built_ins import seed
from autogrd_kb.evaluations.models import Algorithm, Metric
from autogrd_kb.fits.models import FitState, FittedModel, Prediction
from autogrd_kb.webhooks.models import Webhook
from ranking.fitting import storage
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.ranking.fitting.fits import fit
from tests.server.cast import expect
from tests.server.routes import CALLS, TESTED_ELSEWHERE, WEBHOOK, Who, runs

SECRET = "hushhush"
INSIDERS = ("owner", "admin")
WRITE = re.compile(r"(INSERT|UPDATE|DELETE) (?!.*(django_session|last_used_at))")


def routes(patterns=None, namespace=""):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            inner = f"{namespace}{entry.namespace}:" if entry.namespace else namespace
            yield from routes(entry.url_patterns, inner)
        else:
            yield f"{namespace}{entry.name}", entry


def test_every_route_and_api_method_has_a_rule():
    listed = {(space + c.route, c.method) for space, calls in CALLS.items() for c in calls}
    ours = {name: entry for name, entry in routes() if not name.startswith("admin:")}
    exempt = {"api-unknown", *(f"portal:{name}" for name in TESTED_ELSEWHERE)}
    assert set(ours) - exempt == {name for name, _ in listed}
    for name, entry in ours.items():
        for method in getattr(entry.callback, "actions", {}).keys() - {"head"}:
            assert (name, method) in listed


@pytest.fixture
def people(owner, teammate, viewer, admin):
    return {"viewer": viewer, "teammate": teammate, "owner": owner, "admin": admin}


@pytest.fixture
def records(owner, teammate, admin, taught, settings):
    """The ids that addresses are made of: of a team dataset's records, and of a private one's."""
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]
    invited = invite(admin.user, "viewer")
    runnable = Algorithm.objects.filter(task="classification", runnable=True).first()
    found = {}
    for visibility, word in (("private", SECRET), ("team", "everyday")):
        # The same table twice, so that a notice of duplicates would give the first away.
        dataset = owner.add_table(name=word, group=word, file_name=word, visibility=visibility)
        run_jobs("profile")
        scores = {"svm": 0.8, f"{word}-model": 0.9}
        evaluation = owner.submit(dataset, scores, family="svm", protocol=word)["ids"][0]
        _, retracted = owner.submit(dataset, {"knn": 0.7, "mlp": 0.6}, protocol=word)["ids"]
        owner.post(f"evaluations/{retracted}/retract/", {"reason": word})
        job = expect(owner.post(f"datasets/{dataset}/verify/", {"all": True}), 202)["id"]
        owner.post(f"jobs/{job}/cancel/")
        owner.read(f"datasets/{dataset}/recommendation/")
        csv = f"dataset,algorithm,metric,value\n{word},svm,accuracy,0.8\n".encode()
        found[visibility] = {
            "dataset": dataset,
            "evaluation": evaluation,
            "retracted": retracted,
            "import": expect(owner.post("imports/", runs(dataset, word)), 201)["id"],
            "fit": built_model(owner, dataset).pk,
            "snapshot": predicted_snapshot(owner, dataset),
            "job": job,
            "profile": owner.add_profile(len(word), name=f"{word} kept", visibility=visibility),
            "algorithm": Algorithm.objects.get(name=f"{word}-model").pk,
            "results file": lambda csv=csv: {"file": SimpleUploadedFile("results.csv", csv)},
        }
    run_jobs("train")
    seed()  # predictions are scored in the metrics that were taken away to shorten the training
    shared = {
        "model": TrainedModel.objects.first().pk,
        "family": "svm",
        "runnable": runnable.name,
        "person": teammate.user.pk,
        "invitation": invited.invitation.pk,
        "invitation secret": invited.secret,
    }
    return found["team"] | shared, found["private"]


@cache
def _small_model():
    table = pd.read_csv(io.BytesIO(table_csv(0))).drop(columns="amount")
    model = fit(table, "label", "accuracy", ["logistic-ridge"]).predictor
    storage.write(model, file := io.BytesIO())
    return asdict(model.report), model.code, file.getvalue()


def built_model(owner, dataset):
    """As a finished job leaves it, without the seconds that building takes."""
    report, code, content = _small_model()
    return FittedModel.objects.create(
        dataset_id=dataset,
        owner=owner.user,
        metric=Metric.objects.get(name="accuracy"),
        budget=1,
        state=FitState.READY,
        report=report,
        code=code,
        file=SimpleUploadedFile("model", content),
    )


def predicted_snapshot(owner, dataset):
    """Another model of it is in use, and has left predictions."""
    model, file = built_model(owner, dataset), SimpleUploadedFile("predictions", b"label\n")
    model.promotions.create()
    model.checks.create(snapshot_id=dataset, reading=1, predictions=file)
    return dataset


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def client_of(person, space):
    if person and space != "portal:":
        return person.client
    client = APIClient()
    if person:
        client.force_login(person.user)
    return client


def argument_for(about, ids, person, client):
    if about == "own token":
        return person.issued.token.pk if person else 1
    if about == "own webhook":
        return Webhook.objects.create(owner=person.user, **WEBHOOK).pk if person else 1
    if about == "own prediction":
        done = {"state": FitState.READY, "file": SimpleUploadedFile("done.csv", b"label")}
        own = {"model_id": ids["fit"], "source_name": "new.csv", "rows": 0, **done}
        return Prediction.objects.create(owner=person.user, **own).pk if person else 1
    if about == "own draft":
        file = {"file": SimpleUploadedFile("draft.csv", table_csv(0))}
        reply = client.post(reverse("portal:upload-file"), file, format="multipart")
        return (re.findall("[0-9a-f]{32}", reply.get("Location", "")) or ["none"])[0]
    return ids[about]


def attempt(space, call, ids, person):
    """The status (401 for a turn to the login page), what was shown, and whether it wrote."""
    with undone():
        client = client_of(person, space)
        arguments = [argument_for(call.about, ids, person, client)] if call.about else []
        address = reverse(space + call.route, args=arguments) + (call.query and f"?{call.query}")
        body = call.body(ids) if callable(call.body) else call.body or {}
        as_form = space == "portal:" or "file" in body
        with CaptureQueriesContext(connection) as queries:
            if call.method == "get":
                reply = client.get(address, body)
            else:
                send = getattr(client, call.method)
                reply = send(address, body, format="multipart" if as_form else "json")
        shown = reply.getvalue()
        if call.method == "get" and space == "portal:" and reply.status_code == 200:
            shown += client.get(address, body | {"csv": "1"}).getvalue()
    status = 401 if "/login/?next" in reply.get("Location", "") else reply.status_code
    wrote = any(WRITE.match(query["sql"]) for query in queries)
    return status, shown.decode(errors="replace"), wrote


@pytest.mark.parametrize("space", CALLS)
@pytest.mark.slow
def test_each_route_lets_through_whom_it_should_and_keeps_what_is_private(space, people, records):
    team, private = records
    faults = []
    for call in CALLS[space]:
        for name in Who.ANYONE.value:
            person, allowed = people.get(name), name in call.who.value
            place = f"{call.method} {call.route} as {name}"
            status, shown, wrote = attempt(space, call, team, person)
            refusal = 403 if person else 401
            if (status >= 400) if allowed else (status != refusal or wrote):
                faults.append(f"{place}: {status}")
            if name not in INSIDERS and SECRET in shown:
                faults.append(f"{place} shows a private name")

            names_it_in_body = callable(call.body) and call.route.startswith(("evalu", "imports"))
            if call.about in private or names_it_in_body:
                status, shown, wrote = attempt(space, call, team | private, person)
                # To an outsider it does not exist, unless their role is refused before that.
                hidden = {400, 404} if names_it_in_body else {404}
                if name == "anonymous" or (name == "viewer" and call.method != "get"):
                    hidden.add(refusal)
                if (status >= 400) if name in INSIDERS else (status not in hidden or wrote):
                    faults.append(f"{place}, on the private dataset: {status}")
    assert faults == []


@pytest.mark.slow
def test_the_admin_site_is_for_admins(people):
    client = APIClient()
    pages = [
        reverse(name, kwargs=dict.fromkeys(entry.pattern.regex.groupindex, "1"))
        for name, entry in routes()
        if name.startswith("admin:") and entry.name not in (None, "login", "logout", "app_list")
    ]
    assert len(pages) > 50
    for name in ("anonymous", "viewer", "teammate", "owner"):
        if name in people:
            client.force_login(people[name].user)
        for page in pages:
            assert client.get(page)["Location"].startswith("/admin/login/"), (name, page)
    client.force_login(people["admin"].user)
    assert max(client.get(page).status_code for page in pages) < 500
