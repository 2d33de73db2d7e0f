import base64
import re
import secrets
import uuid
from datetime import datetime
from typing import Self
from urllib.parse import urlsplit

from django.db import models
from django.db.models import Q
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, Visibility
from autogrd_kb.jobs.models import Job, State

URL_LENGTH = 2_000
NAME_LENGTH = 100
SECRET_PREFIX = "whsec_"
DISABLED = "Its receiver answered 410 Gone, so this webhook is off. To resume, add it again."
_TOKEN = re.compile(r"[\w%~+-]{12,}(?=[\w%~+-]{4})")  # all but the end of a long word


class WebhookEvent(models.TextChoices):
    JOB_DONE = "job.done", "A job is done"
    JOB_FAILED = "job.failed", "A job has failed"
    BEST_CHANGED = "best.changed", "A dataset has a new champion"
    MODEL_DEGRADED = "model.degraded", "A model in use did worse than promised"
    CHALLENGER_READY = "challenger.ready", "A challenger has been compared"


class Form(models.TextChoices):
    JSON = "json", "JSON"
    SLACK = "slack", "Slack"


def new_secret() -> str:
    return SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()


class WebhookQuerySet(models.QuerySet["Webhook"]):
    def visible_to(self, user: User) -> Self:
        """An address such as Slack's is a secret, so even an admin sees only their own here."""
        return self.filter(owner=user)

    def hearing_of(self, dataset: Dataset | None) -> Self:
        """An admin may look at another's private dataset, but not have it sent elsewhere."""
        active = self.filter(owner__is_active=True, disabled_at=None)
        return active if not dataset or dataset.is_shared else active.filter(owner=dataset.owner_id)


class Webhook(models.Model):
    owner = models.ForeignKey(User, models.CASCADE, related_name="webhooks")
    name = models.CharField(max_length=NAME_LENGTH, blank=True, default="")
    url = models.CharField(max_length=URL_LENGTH)
    events = models.JSONField(default=list)
    form = models.CharField(max_length=8, choices=Form, default=Form.JSON)
    secret = models.CharField(max_length=64)  # not hashed: signing needs the secret itself
    created_at = models.DateTimeField(default=timezone.now)
    paused_until = models.DateTimeField(
        null=True, blank=True, help_text="After a Retry-After, or a timeout."
    )
    disabled_at = models.DateTimeField(
        null=True, blank=True, help_text="When the receiver answered 410 Gone."
    )

    objects = WebhookQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint(name="webhook_once", fields=["owner", "url"])]

    def __str__(self) -> str:
        return f"Webhook {self.pk} to {self.host}"

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def short_url(self) -> str:
        """Enough for its owner to know it by, without the token that a path often holds."""
        return self.host + _TOKEN.sub("…", self.url.partition(self.host)[2])

    @property
    def seconds_paused(self) -> float:
        now = timezone.now()
        return max(0.0, ((self.paused_until or now) - now).total_seconds())


class DeliveryManager(models.Manager["Delivery"]):
    def get_queryset(self) -> models.QuerySet["Delivery"]:
        """The log, too, forgets a dataset that has since been made private."""
        shared = Q(dataset=None) | Q(dataset__visibility=Visibility.TEAM)
        heard = shared | Q(dataset__owner=models.F("webhook__owner"))
        return super().get_queryset().filter(heard).select_related("job")


class Delivery(models.Model):
    """One event on its way to one webhook. Its job holds the attempts, and takes it when pruned."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    job = models.ForeignKey(Job, models.CASCADE, related_name="+")
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, blank=True, related_name="+")
    event = models.CharField(max_length=20)
    key = models.UUIDField(default=uuid.uuid4, help_text="The same in each attempt.")
    body = models.TextField()
    status = models.PositiveSmallIntegerField(null=True, blank=True, help_text="The last reply's.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = DeliveryManager()

    class Meta:
        ordering = ["-id"]
        verbose_name_plural = "deliveries"

    def __str__(self) -> str:
        return f"Delivery {self.pk} of {self.event}"

    @property
    def state(self) -> str:
        if not self.job.is_finished:
            return "pending"
        return "delivered" if self.job.state == State.DONE else "failed"

    @property
    def attempts(self) -> int:
        return self.job.attempts

    @property
    def error(self) -> str:
        return self.job.error

    @property
    def finished_at(self) -> datetime | None:
        return self.job.finished_at
