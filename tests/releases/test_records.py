"""After an upgrade, each user reads what they did before, and can go on from there."""

import json
from pathlib import Path

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from rest_framework.test import APIClient
from standardwebhooks import Webhook as Verifier

import autogrd
from autogrd_kb.webhooks.models import Webhook
from tests.harness.inline import run_jobs
from tests.harness.receiver import Receiver
from tests.releases.observations import changed_replies, differences, observe_model

RELEASES = [path.parent for path in sorted(Path(__file__).parent.glob("stored/*/replies.json.gz"))]
pytestmark = pytest.mark.slow


class Upgraded:
    """A release's archive in this process, with the facts that were noted when it was written."""

    def __init__(self, release):
        call_command("import", release / "archive.zip")
        self.release, self.facts = release, json.loads((release / "facts.json").read_text())

    def api(self, user):
        return APIClient(headers={"Authorization": f"Bearer {self.facts['tokens'][user]}"})

    def get(self, user, path):
        return self.api(user).get(f"/api/v1/{path}")

    def post(self, user, path, body=None, **options):
        reply = self.api(user).post(f"/api/v1/{path}", body, **options)
        assert reply.status_code < 300, reply.content
        return reply.json()

    def scores(self, dataset):
        results = self.get("ann", f"evaluations/?dataset={dataset}").json()["results"]
        return {each["value"] for each in results if each["source"] == "imported"}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def upgraded(request, db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    return Upgraded(request.param)


def test_each_user_reads_the_records_that_they_did(upgraded):
    assert not changed_replies(upgraded.release, upgraded.get)


def test_files_that_were_imported_add_nothing_and_a_retracted_import_can_be_restored(upgraded):
    for name, text, dataset in upgraded.facts["files"]:
        form = {"file": SimpleUploadedFile(name, text.encode()), "dataset": dataset}
        receipt = upgraded.post("ann", "evaluations/import/", form, format="multipart")
        assert receipt["created"] == 0, name

    retracted = upgraded.facts["retracted_import"]
    assert upgraded.scores(retracted["dataset"]) == {0.78, 0.81, 0.83}
    upgraded.post("ann", f"imports/{retracted['id']}/restore/")
    assert upgraded.scores(retracted["dataset"]) == {0.7, 0.78, 0.81, 0.85}


def test_fitted_models_predict_as_they_did(upgraded, tmp_path):
    for number, then in upgraded.facts["fits"].items():
        path = tmp_path / f"{number}.autogrd"
        path.write_bytes(upgraded.get("admin", f"fits/{number}/file/").getvalue())
        now = observe_model(autogrd.load(path), pd.DataFrame(upgraded.facts["rows"]))
        assert not list(differences(then, now))


def test_a_webhook_signs_with_the_secret_that_its_owner_was_given(upgraded, settings):
    webhook = upgraded.facts["webhook"]
    with Receiver() as receiver:
        settings.WEBHOOK_HOSTS = [f"127.0.0.1:{receiver.server_port}"]
        Webhook.objects.update(url=receiver.url)
        upgraded.post("ann", f"webhooks/{webhook['id']}/test/")
        run_jobs("webhook")
    (sent,) = receiver.requests
    assert Verifier(webhook["secret"]).verify(sent.body, dict(sent.headers))["event"] == "test"
