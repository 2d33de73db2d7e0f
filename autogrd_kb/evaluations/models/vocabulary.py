import json
from dataclasses import asdict
from typing import Any

from django.db import models
from django.db.models import F, Q
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import (
    NAME_LENGTH,
    TASK_CHOICES,
    TASKS,
    Dataset,
    Origin,
    visibility_filter,
)
from ranking.vocabulary import metrics
from ranking.vocabulary.tasks import Task

METRIC_NAME_LENGTH = 64


class Family(models.Model):
    task = models.CharField(max_length=16, choices=TASK_CHOICES)
    name = models.SlugField()
    title = models.CharField(max_length=100)
    aliases = models.JSONField(default=list, blank=True)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "families"
        constraints = [
            models.UniqueConstraint(name="family_unique", fields=["task", "name"]),
            models.CheckConstraint(name="family_task_known", condition=Q(task__in=TASKS)),
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.task})"


class AlgorithmQuerySet(models.QuerySet["Algorithm"]):
    def visible_to(self, user: User | None) -> "AlgorithmQuerySet":
        if user is None or user.is_admin:
            return self.all()
        return self.filter(Q(dataset=None) | visibility_filter(user, "dataset__"))

    def shared(self) -> "AlgorithmQuerySet":
        return self.filter(dataset=None)

    def retired(self) -> "AlgorithmQuerySet":
        return self.filter(runnable=False, pk__in=RecipeVersion.objects.values("algorithm"))

    def known_on(self, dataset: Dataset) -> "AlgorithmQuerySet":
        """The team's, and after them a private dataset's own, which hide their namesakes."""
        known = self.filter(Q(dataset=None) | Q(dataset=dataset), task=dataset.task)
        return known.order_by(F("dataset").asc(nulls_first=True), "pk")


class Algorithm(models.Model):
    """What gets ranked: a library's estimator, a configuration of one, or a team's recipe."""

    task = models.CharField(max_length=16, choices=TASK_CHOICES)
    name = models.CharField(max_length=NAME_LENGTH)
    key = models.TextField(editable=False, help_text="The form in which names are compared.")
    family = models.ForeignKey(Family, models.PROTECT, related_name="algorithms")
    aliases = models.JSONField(default=list, blank=True, help_text="A list of other names.")
    library = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="configurations",
        help_text="The library estimator that a catalogue configuration sets up.",
    )
    dataset = models.ForeignKey(
        Dataset,
        models.CASCADE,
        null=True,
        blank=True,
        related_name="own_algorithms",
        help_text="The private dataset on which alone this name exists.",
    )
    description = models.TextField(blank=True)
    built_in = models.BooleanField(default=False)
    runnable = models.BooleanField(default=False, help_text="Whether the workers can run it.")
    interpretable = models.BooleanField(default=False)
    fast_to_predict = models.BooleanField(default=False)

    objects = AlgorithmQuerySet.as_manager()

    class Meta:
        ordering = ["task", "name"]
        constraints = [
            models.UniqueConstraint(
                name="shared_algorithm_unique", fields=["task", "key"], condition=Q(dataset=None)
            ),
            models.UniqueConstraint(
                name="private_algorithm_unique", fields=["task", "key", "dataset"]
            ),
            models.CheckConstraint(name="algorithm_task_known", condition=Q(task__in=TASKS)),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def newest(self) -> "RecipeVersion | None":
        """The recipe of a registered algorithm."""
        return next(iter(self.versions.all()), None)

    @property
    def retired(self) -> bool:
        """A recipe that keeps its results and its code, but is no longer advised or run."""
        return not self.runnable and self.newest is not None

    def can_be_changed_by(self, user: User | None) -> bool:
        if user is None or user.is_admin:
            return True
        if self.dataset:
            return self.dataset.can_be_changed_by(user)
        return user.can_contribute and self.versions.filter(author=user).exists()


class RecipeVersion(models.Model):
    """One version of a team's own pipeline. It never changes, since results describe it."""

    PARAMETER = "version"  # its runs are trials of its algorithm, which differ in this

    algorithm = models.ForeignKey(Algorithm, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    # Text, since PostgreSQL's JSON would change the order of keys and the form of numbers.
    text = models.TextField(help_text="The recipe, as JSON.")
    packages = models.JSONField(default=list, blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    dataset = models.ForeignKey(
        Dataset,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The one that it was registered for, with which it is shared or private.",
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["algorithm_id", "-number"]
        constraints = [
            models.UniqueConstraint(name="recipe_version_unique", fields=["algorithm", "number"])
        ]

    def __str__(self) -> str:
        return f"{self.algorithm} v{self.number}"

    @property
    def recipe(self) -> dict[str, Any]:
        return json.loads(self.text)

    @property
    def parameters(self) -> dict[str, int]:
        return {self.PARAMETER: self.number}


class MetricQuerySet(models.QuerySet["Metric"]):
    def offered(self, user: User | None) -> "MetricQuerySet":
        """Leaves out the common ones in which `user` can see no result."""
        visible = Dataset.objects.visible_to(user).exclude(origin=Origin.STARTER)
        used = Metric.objects.filter(standings__dataset__in=visible).values("pk")
        return self.filter(Q(common=False) | Q(pk__in=used))


class Metric(models.Model):
    name = models.CharField(max_length=METRIC_NAME_LENGTH, unique=True)
    title = models.CharField(max_length=100, blank=True)
    task = models.CharField(max_length=16, choices=TASK_CHOICES)
    higher_is_better = models.BooleanField()
    minimum = models.FloatField(null=True, blank=True)
    maximum = models.FloatField(null=True, blank=True)
    aliases = models.JSONField(default=list, blank=True)
    built_in = models.BooleanField(default=False)
    # Stored from the start, so that a private dataset's first use of one shows nowhere.
    common = models.BooleanField(default=False, help_text="Well known, but not measured here.")

    objects = MetricQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(name="metric_task_known", condition=Q(task__in=TASKS)),
            models.CheckConstraint(
                name="metric_range_in_order",
                condition=Q(minimum=None) | Q(maximum=None) | Q(minimum__lt=F("maximum")),
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @staticmethod
    def fields_of(definition: metrics.Metric) -> dict[str, Any]:
        task, aliases = definition.task.value, list(definition.aliases)
        return {**asdict(definition), "task": task, "aliases": aliases}

    @property
    def label(self) -> str:
        return self.title or self.name

    @property
    def definition(self) -> metrics.Metric:
        return metrics.Metric(
            name=self.name,
            task=Task(self.task),
            higher_is_better=self.higher_is_better,
            minimum=self.minimum,
            maximum=self.maximum,
            title=self.title,
            aliases=tuple(self.aliases),
        )
