from autogrd_kb.webhooks.models import Delivery, Webhook
from tests.harness.inline import run_jobs
from tests.harness.receiver import Receiver
from tests.portal.crawler import visit_all
from tests.portal.visitor import column

PAGE = "/account/webhooks/"


def test_a_webhook_is_added_tried_and_removed_by_its_owner_alone(owner, teammate, settings):
    assert "Webhooks are switched off" in owner.read(PAGE)
    settings.WEBHOOK_HOSTS = ["127.0.0.1"]
    assert 'role="alert"' in owner.post(PAGE, url="https://unlisted.test/", events="job.done").text
    with Receiver() as receiver:
        added = owner.post(PAGE, url=f"{receiver.url}/hush", events=["job.done", "best.changed"])
        webhook = Webhook.objects.get()
        assert webhook.secret in added.text
        owner.post(f"{PAGE}{webhook.pk}/test/")
        assert "Pending" in owner.read(PAGE)
        run_jobs("webhook")
        again = f"/account/deliveries/{Delivery.objects.get().pk}/again/"
        assert teammate.post(again).status_code == 404
        owner.post(again)
        run_jobs("webhook")
    assert [request.path for request in receiver.requests] == ["/hush"] * 2
    assert column(owner.download(PAGE), "state") == ["delivered"] * 2
    assert webhook.secret not in owner.get(PAGE).text
    assert "webhooks" in visit_all(owner, PAGE)

    assert teammate.post(f"{PAGE}{webhook.pk}/remove/").status_code == 404
    owner.post(f"{PAGE}{webhook.pk}/remove/")
    assert "You have no webhooks" in owner.read(PAGE)


def test_webhooks_on_one_host_are_told_apart_without_showing_a_secret(owner, settings):
    settings.WEBHOOK_HOSTS = ["chat.test"]  # nothing is sent: no event follows
    team, alerts = (f"https://chat.test/hooks/{'x' * 20}{end}" for end in ("aB3d", "Zz91"))
    owner.post(PAGE, url=team, events="job.done")
    owner.post(PAGE, url=alerts, events="job.failed", name="#alerts")
    again = owner.post(PAGE, url=team, events="best.changed").text
    for shown in ("chat.test/hooks/…aB3d", "chat.test/hooks/…Zz91", "#alerts", "keeps its secret"):
        assert shown in again
    assert "whsec_" not in again
