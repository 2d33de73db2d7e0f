"""Send a queued message, signed as standardwebhooks.com specifies."""

import ssl
from datetime import timedelta

import httpx
import standardwebhooks
from django.utils import timezone
from httpx_retries import Retry

from autogrd_kb.jobs.attempt import Attempt, RetryableError
from autogrd_kb.jobs.models import Job, State
from autogrd_kb.webhooks.hosts import allowed_url
from autogrd_kb.webhooks.models import DISABLED, Delivery, Webhook
from ranking.vocabulary.errors import InputError

TIMEOUT_SECONDS = 15  # the specification advises 15 to 30
SILENCE_PAUSE_SECONDS = 60  # or a silent receiver's messages would keep every worker waiting
LONGEST_PAUSE_SECONDS = 24 * 3600


def deliver(attempt: Attempt) -> None:
    """Who may hear, and which hosts are allowed, can change between attempts."""
    row = Delivery.objects.filter(pk=attempt.job.payload["delivery"])
    delivery = row.first()
    if delivery and delivery.webhook.disabled_at:
        raise InputError(DISABLED)
    if not delivery or delivery.webhook not in Webhook.objects.hearing_of(delivery.dataset):
        raise InputError("Not sent: the webhook is gone, or its owner may no longer see this.")
    with attempt.writing():
        row.update(job=attempt.job, status=None)  # a job that is retried by hand is a new one
    reply = _post(delivery)
    status = reply.status_code
    row.update(status=status)
    if status == 410:
        Webhook.objects.filter(pk=delivery.webhook_id).update(disabled_at=timezone.now())
        raise InputError(DISABLED)
    if status >= 500 or status in (408, 429):
        if seconds := _retry_after(reply):
            _pause(delivery.webhook, seconds)
        raise RetryableError(f"The receiver answered {status}.", after_seconds=seconds)
    if status >= 300:
        remedy = "Redirects are not followed: give the final address." if status < 400 else ""
        raise InputError(f"The receiver answered {status}. {remedy or 'Check the address.'}")


def _retry_after(reply: httpx.Response) -> float:
    try:
        seconds = Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except (ValueError, OverflowError):
        return 0
    return min(seconds, LONGEST_PAUSE_SECONDS)


def _pause(webhook: Webhook, seconds: float) -> None:
    """Hold back the webhook's other messages, both those that wait and those yet to come."""
    until = timezone.now() + timedelta(seconds=seconds)
    Webhook.objects.filter(pk=webhook.pk).update(paused_until=until)
    waiting = Job.objects.filter(state=State.QUEUED, pk__in=webhook.deliveries.values("job"))
    waiting.filter(run_after__lt=until).update(run_after=until)


def _post(delivery: Delivery) -> httpx.Response:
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
            return reply
    except httpx.TimeoutException:
        _pause(delivery.webhook, SILENCE_PAUSE_SECONDS)
        reason = f"The receiver did not answer within {TIMEOUT_SECONDS} seconds."
        raise RetryableError(reason, after_seconds=SILENCE_PAUSE_SECONDS) from None
    except httpx.RemoteProtocolError:  # its text would quote the reply
        raise RetryableError("The receiver hung up, or does not speak HTTP.") from None
    except httpx.HTTPError as error:
        raise RetryableError(f"The receiver could not be reached: {error}") from None
