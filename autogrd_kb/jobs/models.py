from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.references import Reference


class JobKind(models.TextChoices):
    PROFILE = "profile"
    TRAIN = "train"
    EVALUATE = "evaluate"
    FIT = "fit"
    PREDICT = "predict"
    WEBHOOK = "webhook"
    WATCH = "watch"
    MEMBER = "member"


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


# Their errors quote a file or an address that only the job's owner has seen.
OWNER_ONLY_KINDS = (JobKind.PREDICT, JobKind.WEBHOOK)
# Running algorithms can take hours, so that has a queue, and workers, of its own.
LONG_RUNNING = (JobKind.EVALUATE, JobKind.FIT, JobKind.MEMBER)
# A member's job is a part of its fit's, which is all that users see.
LISTED_KINDS = [(kind.value, kind.label) for kind in JobKind if kind != JobKind.MEMBER]
UNFINISHED = (State.QUEUED, State.RUNNING)


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> Self:
        return self.filter(state__in=UNFINISHED)

    def finished(self) -> Self:
        return self.exclude(state__in=UNFINISHED)

    def due(self) -> Self:
        """Queued jobs that a worker may start now. Jobs that share a key take turns.

        So do all retrainings, which leaves a process for the jobs that someone is waiting for.
        They go oldest first, so that two workers who ask at once cannot each start one.
        A part of a job waits until no whole job waits for the same workers.
        """
        running, ready = (
            Q(state=State.RUNNING),
            Q(state=State.QUEUED, run_after__lte=timezone.now()),
        )
        same_kind = Job.objects.filter(kind=models.OuterRef("kind"))
        twins = same_kind.filter(running, key=models.OuterRef("key"))
        ahead = same_kind.filter(running | ready & Q(pk__lt=models.OuterRef("pk")))
        whole = Job.objects.filter(ready, kind__in=LONG_RUNNING, parent=None)
        return self.filter(
            ready,
            Q(parent=None) | ~models.Exists(whole),
            Q(key="") | ~models.Exists(twins),
            ~Q(kind=JobKind.TRAIN) | ~models.Exists(ahead),
        )

    def visible_to(self, user: Any) -> Self:
        """A personal job is its owner's. Any other is as visible as its dataset."""
        whole = self.filter(parent=None)
        if user is None or user.is_admin:
            return whole
        datasets: Any = Job._meta.get_field("dataset").related_model
        seen = Q(dataset=None) | Q(dataset__in=datasets.objects.visible_to(user))
        return whole.filter(seen, Q(owner=user) | ~Q(kind__in=OWNER_ONLY_KINDS))


class Job(models.Model):
    kind = models.CharField(max_length=20)  # no choices, so that a new kind needs no migration
    payload = models.JSONField(default=dict, blank=True)
    key = models.CharField(
        max_length=200, blank=True, help_text="Waiting jobs of one kind and key are merged."
    )
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="jobs"
    )
    dataset = models.ForeignKey(
        "datasets.Dataset", models.CASCADE, null=True, blank=True, related_name="jobs"
    )
    parent = models.ForeignKey(
        "self",
        models.CASCADE,
        null=True,
        blank=True,
        related_name="parts",
        help_text="The job that handed this one out.",
    )
    request_id = models.CharField(max_length=64, blank=True)

    state = models.CharField(max_length=20, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(default=0, help_text="From 0 to 1.")
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    exception = models.TextField(blank=True, help_text="For admins: it may quote anything.")
    checkpoint = models.JSONField(
        default=dict, blank=True, help_text="What an attempt leaves for the next one."
    )
    worker = models.CharField(max_length=200, blank=True)
    lease = models.UUIDField(null=True, blank=True, help_text="Names the attempt that may write.")

    created_at = models.DateTimeField(default=timezone.now)
    run_after = models.DateTimeField(default=timezone.now)
    sent_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    heartbeat_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        indexes = [models.Index(fields=["state", "kind"], name="job_state_kind")]
        constraints = [
            models.UniqueConstraint(
                fields=["kind", "key"],
                condition=Q(state=State.QUEUED, started_at__isnull=True) & ~Q(key=""),
                name="job_one_waiting_per_key",
            ),
            models.CheckConstraint(condition=Q(state__in=State.values), name="job_known_state"),
            models.CheckConstraint(
                condition=Q(progress__gte=0, progress__lte=1), name="job_progress_is_a_share"
            ),
            models.CheckConstraint(
                condition=Q(state=State.RUNNING, lease__isnull=False)
                | (~Q(state=State.RUNNING) & Q(lease__isnull=True)),
                name="job_leased_while_running",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    def get_kind_display(self) -> str:
        return JobKind(self.kind).label

    @property
    def is_finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def algorithms(self) -> list[Reference]:
        """Those that it was asked to run."""
        ids = self.payload.get("algorithm_ids", ())
        return [Reference("evaluations.algorithm", pk) for pk in ids]

    def error_for(self, reader: User | None) -> str:
        return self.exception if self.exception and (not reader or reader.is_admin) else self.error


class Process(models.Model):
    """A worker or the sweeper, as last heard from. Readiness is read from these rows."""

    name = models.CharField(max_length=200)
    duty = models.CharField(max_length=20, help_text='A queue that it serves, or "sweeper".')
    slots = models.PositiveSmallIntegerField(default=1, help_text="Jobs that it runs at a time.")
    seen_at = models.DateTimeField()

    archived = False

    class Meta:
        verbose_name_plural = "processes"
        constraints = [models.UniqueConstraint(fields=["name", "duty"], name="process_once")]

    def __str__(self) -> str:
        return f"{self.name} ({self.duty})"
