import json
from datetime import timedelta
from email.utils import format_datetime

import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from autogrd_kb.datasets.tables import read_dataset
from autogrd_kb.jobs import execution
from autogrd_kb.jobs.execution import CRASHED
from autogrd_kb.jobs.models import Job
from autogrd_kb.webhooks import deliveries
from autogrd_kb.webhooks.models import Delivery
from autogrd_kb.webhooks.subscriptions import redeliver
from tests.harness.inline import run_jobs
from tests.harness.receiver import Receiver
from tests.server.cast import expect

EVENTS = ["job.done", "job.failed", "best.changed"]


def subscribe(person, receiver, events=EVENTS, status=201, **fields):
    url = f"{receiver.url}/{person.user.username}"
    return expect(person.post("webhooks/", {"url": url, "events": events, **fields}), status)


def heard(receiver):
    run_jobs("webhook")
    return [json.loads(request.body) for request in receiver.requests]


def tried(person, receiver):
    """The log's entry for a test message, once its job has ended."""
    path = f"webhooks/{subscribe(person, receiver)['id']}/"
    assert expect(person.post(path + "test/"), 202)["state"] == "pending"
    run_jobs("webhook")
    (entry,) = person.list(path + "deliveries/")
    return entry


def test_a_new_champion_is_told_once_and_signed_as_the_standard_says(owner, teammate, receiver):
    secret = subscribe(teammate, receiver, ["best.changed"])["secret"]
    dataset = owner.add_profile(name="churn")
    for scores in ({"svm": 0.8}, {"knn": 0.7}, {"xgboost": 0.9}):
        owner.submit(dataset, scores, protocol="5-fold")

    first, second = heard(receiver)
    assert (first["best"]["algorithm"], first["previous"]) == ("svm", None)
    assert (second["best"]["value"], second["previous"]["value"]) == (0.9, 0.8)
    assert second["dataset"] == {"id": dataset, "name": "churn"}
    assert second["url"] == f"https://kb.example.org/datasets/{dataset}/"
    request = receiver.requests[1]
    assert Verifier(secret).verify(request.body, dict(request.headers)) == second
    with pytest.raises(WebhookVerificationError):
        Verifier(secret).verify(request.body.replace(b"0.9", b"0.1"), dict(request.headers))


def test_a_job_is_told_when_it_has_ended_for_good(owner, receiver, monkeypatch):
    subscribe(owner, receiver)
    outcomes = iter([OSError("passing"), None, *[OSError("lasting")] * 3])

    def read(dataset):
        if error := next(outcomes):
            raise error
        return read_dataset(dataset)

    monkeypatch.setattr("autogrd_kb.datasets.tables.read_dataset", read)
    for seed in (1, 2):
        owner.add_table(seed)
        run_jobs("profile")
    told = [(each["event"], each["job"]["error"]) for each in heard(receiver)]
    assert told == [("job.done", ""), ("job.failed", CRASHED)]


def test_slack_gets_text_in_which_a_name_stays_text(owner, receiver):
    subscribe(owner, receiver, form="slack")
    dataset = owner.add_profile(name="<!channel> R&D")
    owner.submit(dataset, {"svm": 0.8})
    (message,) = heard(receiver)
    assert message["text"] == (
        "svm now leads &lt;!channel&gt; R&amp;D, with accuracy 0.8. "
        f"<https://kb.example.org/datasets/{dataset}/|Open>"
    )


def test_slacks_own_address_gets_its_form_unasked(owner, settings):
    settings.WEBHOOK_HOSTS = ["hooks.slack.com"]  # nothing is sent: no event follows
    body = {"url": "https://hooks.slack.com/services/T/B/x", "events": EVENTS}
    assert expect(owner.post("webhooks/", body), 201)["form"] == "slack"


def test_a_receiver_in_trouble_is_tried_again_under_the_same_id(owner, receiver):
    statuses = iter([500, 429, 204])
    receiver.answer = lambda request: next(statuses)
    entry = tried(owner, receiver)
    assert (entry["state"], entry["attempts"], entry["status"]) == ("delivered", 3, 204)
    assert len({request.headers["Webhook-Id"] for request in receiver.requests}) == 1


@pytest.mark.parametrize(("status", "attempts"), [(503, 7), (404, 1)])
def test_a_failed_delivery_is_logged_and_can_be_sent_again(owner, receiver, status, attempts):
    receiver.answer = lambda request: status
    entry = tried(owner, receiver)
    assert (entry["state"], entry["attempts"], entry["status"]) == ("failed", attempts, status)
    receiver.answer = lambda request: 200
    redeliver(owner.user, Delivery.objects.get())
    run_jobs("webhook")
    assert [each.state for each in Delivery.objects.all()] == ["delivered", "failed"]


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        (lambda: "600", 600),
        (lambda: format_datetime(timezone.now() + timedelta(hours=1), usegmt=True), 3600),
        (lambda: "9" * 400, 24 * 3600),
        (lambda: "soon", 0),
    ],
)
def test_retry_after_holds_back_every_message_to_that_receiver(owner, receiver, header, seconds):
    path = f"webhooks/{subscribe(owner, receiver)['id']}/test/"
    refused, _waiting = (expect(owner.post(path), 202) for _ in range(2))
    receiver.answer = lambda request: (429, {"Retry-After": header()}, b"")
    execution.run(execution.claim(refused["job"], "test"))
    expect(owner.post(path), 202)
    now = timezone.now()
    waits = [(job.run_after - now).total_seconds() for job in Job.objects.filter(state="queued")]
    assert waits == pytest.approx([seconds] * 3, abs=60)


def test_a_receiver_that_is_gone_hears_no_more_until_it_is_added_again(owner, receiver):
    path = f"webhooks/{subscribe(owner, receiver)['id']}/"
    dataset = owner.add_profile()
    owner.submit(dataset, {"svm": 0.7})
    owner.submit(dataset, {"knn": 0.8})
    receiver.answer = lambda request: 410
    assert len(heard(receiver)) == 1
    owner.submit(dataset, {"xgboost": 0.9})
    assert ["410 Gone" in each["error"] for each in owner.list(path + "deliveries/")] == [True] * 2
    assert expect(owner.get(path), 200)["disabled_at"]
    expect(owner.post(path + "test/"), 400)

    receiver.answer = lambda request: 200
    subscribe(owner, receiver, status=200)
    owner.submit(dataset, {"lda": 0.95})
    assert len(heard(receiver)) == 2


def test_a_silent_receiver_does_not_keep_the_worker(owner, receiver, monkeypatch):
    monkeypatch.setattr(deliveries, "TIMEOUT_SECONDS", 0.05)
    receiver.answer = lambda request: None
    assert "did not answer" in tried(owner, receiver)["error"]
    expect(owner.post(f"webhooks/{owner.user.webhooks.get().pk}/test/"), 202)
    assert not Job.objects.due().exists()


def test_a_redirect_is_not_followed(owner, receiver):
    with Receiver() as elsewhere:
        receiver.answer = lambda request: (307, {"Location": elsewhere.url}, b"")
        assert "Redirects are not followed" in tried(owner, receiver)["error"]
    assert elsewhere.requests == []


def test_a_private_dataset_is_told_to_its_owner_alone(owner, teammate, admin, receiver):
    for person in (owner, teammate, admin):
        subscribe(person, receiver)
    owner.submit(owner.add_table(visibility="private"), {"svm": 0.8})
    run_jobs("profile")
    assert len(heard(receiver)) == 2
    assert {request.path for request in receiver.requests} == {"/olga"}


@pytest.mark.parametrize("change", ["made private", "switched off", "unlisted", "removed"])
def test_what_waits_is_not_sent_once_it_may_not_be(owner, teammate, receiver, settings, change):
    path = f"webhooks/{subscribe(teammate, receiver)['id']}/"
    dataset = owner.add_profile()
    owner.submit(dataset, {"svm": 0.8})
    assert Job.objects.filter(kind="webhook").unfinished().count() == 1
    if change == "made private":
        expect(owner.patch(f"datasets/{dataset}/", {"visibility": "private"}), 200)
        assert teammate.list(path + "deliveries/") == []
    elif change == "switched off":
        teammate.user.is_active = False
        teammate.user.save()
    elif change == "unlisted":
        settings.WEBHOOK_HOSTS = ["hooks.example"]
    else:
        expect(teammate.delete(path), 204)
    assert heard(receiver) == []


def test_a_webhook_and_its_jobs_are_its_owners_alone(owner, teammate, admin, receiver):
    entry = tried(owner, receiver)
    (listed,) = owner.list("webhooks/")
    assert "secret" not in listed
    path = f"webhooks/{listed['id']}/"
    for other in (teammate, admin):
        assert other.list("webhooks/") == []
        for reply in (
            other.get(path + "deliveries/"),
            other.post(path + "test/"),
            other.delete(path),
        ):
            expect(reply, 404)
    expect(teammate.get(f"jobs/{entry['job']}/"), 404)


def test_the_same_address_again_changes_the_webhook_and_does_not_show_its_secret(owner, receiver):
    first = subscribe(owner, receiver, name="CI")
    secret = first.pop("secret")
    assert subscribe(owner, receiver, ["job.done"], status=200) == first | {"events": ["job.done"]}
    assert owner.user.webhooks.get().secret == secret
