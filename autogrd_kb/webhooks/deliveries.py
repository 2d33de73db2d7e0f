"""Send a queued message, signed as standardwebhooks.com specifies."""

import ssl

import httpx
import standardwebhooks
from django.utils import timezone

from autogrd_kb.jobs.attempt import Attempt, TryAgain
from autogrd_kb.webhooks.hosts import allowed_url
from autogrd_kb.webhooks.models import Delivery, Webhook
from ranking.vocabulary.errors import InputError

TIMEOUT_SECONDS = 5


def deliver(attempt: Attempt) -> None:
    """Who may hear, and which hosts are allowed, can change between attempts."""
    row = Delivery.objects.filter(pk=attempt.job.payload["delivery"])
    delivery = row.first()
    if not delivery or delivery.webhook not in Webhook.objects.hearing_of(delivery.dataset):
        raise InputError("Not sent: the webhook is gone, or its owner may no longer see this.")
    with attempt.writing():
        row.update(job=attempt.job, status=None)  # a job that is retried by hand is a new one
    status = _post(delivery)
    row.update(status=status)
    if status >= 500 or status in (408, 429):
        raise TryAgain(f"The receiver answered {status}.")
    if status >= 300:
        remedy = "Redirects are not followed: give the final address." if status < 400 else ""
        raise InputError(f"The receiver answered {status}. {remedy or 'Check the address.'}")


def _post(delivery: Delivery) -> int:
    """The reply's body is never read: it could be endless, or tell what a member may not know."""
    url = allowed_url(delivery.webhook.url)
    key, now = f"msg_{delivery.key.hex}", timezone.now()
    signer = standardwebhooks.Webhook(delivery.webhook.secret)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "AutoGRD-KB",
        "Webhook-Id": key,
        "Webhook-Timestamp": str(int(now.timestamp())),
        "Webhook-Signature": signer.sign(key, now, delivery.body),
    }
    try:
        with httpx.stream(
            "POST",
            url,
            content=delivery.body,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=False,
            verify=ssl.create_default_context(),  # the system's authorities, with a company's own
            trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),  # a proxy has other ones
        ) as reply:
            return reply.status_code
    except httpx.TimeoutException:
        raise TryAgain(f"The receiver did not answer within {TIMEOUT_SECONDS} seconds.") from None
    except httpx.RemoteProtocolError:  # its text would quote the reply
        raise TryAgain("The receiver hung up, or does not speak HTTP.") from None
    except httpx.HTTPError as error:
        raise TryAgain(f"The receiver could not be reached: {error}") from None
