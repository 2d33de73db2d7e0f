"""Add, try and remove a member's webhooks."""

from collections.abc import Iterable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.jobs.control import QueueFull
from autogrd_kb.jobs.models import UNFINISHED, Job
from autogrd_kb.jobs.queue import cancel
from autogrd_kb.webhooks.events import queue_delivery
from autogrd_kb.webhooks.hosts import allowed_url
from autogrd_kb.webhooks.messages import Message
from autogrd_kb.webhooks.models import DISABLED, Delivery, Form, Webhook, WebhookEvent, new_secret
from ranking.vocabulary.errors import InputError

MAX_WEBHOOKS = 20  # of one member
MAX_PENDING = 100  # of one webhook, beyond which none can be added by hand


@transaction.atomic
def add_webhook(
    user: User, url: str, events: Iterable[str], form: str | None = None, name: str = ""
) -> tuple[Webhook, bool]:
    """The webhook, and whether it is new. The same address again changes it and switches it on."""
    require_contributor(user)
    address, chosen = allowed_url(url), sorted(set(events))
    if not chosen or set(chosen) - set(WebhookEvent.values):
        raise InputError(f"Choose one or more of the events {', '.join(WebhookEvent.values)}.")
    form = form or (Form.SLACK if address.host == "hooks.slack.com" else Form.JSON)
    if form not in Form.values:
        raise InputError(f"A webhook's form is {' or '.join(Form.values)}.")
    if user.webhooks.exclude(url=str(address)).count() >= MAX_WEBHOOKS:
        raise InputError(f"You have {MAX_WEBHOOKS} webhooks, which is the limit. Remove one.")
    fields: dict[str, Any] = {
        "events": chosen,
        "form": form,
        "disabled_at": None,
        "paused_until": None,
    }
    if name:
        fields["name"] = name
    webhook, created = Webhook.objects.update_or_create(
        fields, fields | {"secret": new_secret()}, owner=user, url=str(address)
    )
    audit.record(user, Action.WEBHOOK_ADDED, webhook, ", ".join(chosen))
    return webhook, created


@transaction.atomic
def remove_webhook(user: User, webhook: Webhook) -> None:
    if not user.is_admin:
        _require_owner(user, webhook)
    for job in Job.objects.unfinished().filter(pk__in=webhook.deliveries.values("job")):
        cancel(job)
    audit.record(user, Action.WEBHOOK_REMOVED, webhook)
    webhook.delete()


def send_test(user: User, webhook: Webhook) -> Delivery:
    test = Message("test", f"{user.username} is testing this webhook.", "/account/webhooks/")
    return _by_hand(user, Delivery(webhook=webhook, event=test.event, body=test.body(webhook.form)))


def redeliver(user: User, delivery: Delivery) -> Delivery:
    """With the same id, so that a receiver which did get it can tell."""
    kept = {
        name: getattr(delivery, name) for name in ("webhook", "dataset", "event", "key", "body")
    }
    return _by_hand(user, Delivery(**kept))


def _by_hand(user: User, delivery: Delivery) -> Delivery:
    require_contributor(user)
    _require_owner(user, delivery.webhook)
    allowed_url(delivery.webhook.url)
    if delivery.webhook.disabled_at:
        raise InputError(DISABLED)
    if delivery.webhook.deliveries.filter(job__state__in=UNFINISHED).count() >= MAX_PENDING:
        raise QueueFull(f"This webhook has {MAX_PENDING} deliveries waiting. Mend its receiver.")
    return queue_delivery(delivery)


def _require_owner(user: User, webhook: Webhook) -> None:
    if webhook.owner_id != user.pk:
        raise PermissionDenied("Only the person who added a webhook can do this.")
