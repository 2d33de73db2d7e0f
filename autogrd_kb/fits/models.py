import uuid
from pathlib import PurePath
from typing import Any, Self

from django.core.files import File
from django.db import models
from django.db.models import Q
from django.db.models.fields.files import FieldFile
from django.utils import timezone
from django.utils.text import slugify

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, DatasetQuerySet, Visibility, visibility_filter
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.jobs.models import Job
from ranking.vocabulary.words import listed


class FitState(models.TextChoices):
    PENDING = "pending"
    READY = "ready"
    FAILED = "failed"


def keep(field: FieldFile, content: File, suffix: str = "") -> None:
    """Store a file, before the row that names it. A user's name for it is never in a path."""
    field.save(uuid.uuid4().hex + suffix, content, save=False)


class JobOutput(models.Model):
    """A file that a job is to make."""

    owner = models.ForeignKey(User, models.PROTECT, null=True, blank=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    state = models.CharField(max_length=8, choices=FitState, default=FitState.PENDING)
    error = models.TextField(blank=True)
    file = models.FileField(upload_to="fits", blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="%(class)s_has_file_when_ready",
                condition=Q(state=FitState.READY) & ~Q(file="")
                | Q(state__in=[FitState.PENDING, FitState.FAILED], file=""),
            )
        ]

    @property
    def is_ready(self) -> bool:
        return self.state == FitState.READY


class FittedModelQuerySet(models.QuerySet["FittedModel"]):
    def visible_to(self, user: User | None) -> Self:
        """A model is as private as the most private dataset that it learned from."""
        if user is None or user.is_admin:
            return self.all()
        recipe_is_visible = Q(recipe_source=None) | Q(
            recipe_source__in=Dataset.objects.visible_to(user)
        )
        return self.filter(
            visibility_filter(user, "dataset__"), recipe_is_visible | Q(dataset__owner=user)
        ).exclude(_learned_beyond(Dataset.objects.visible_to(user)))

    def within(self, datasets: DatasetQuerySet) -> Self:
        """Those that hold nothing of any other dataset."""
        has_own_recipes = Q(recipe_source=None) | Q(recipe_source__in=datasets)
        return self.filter(has_own_recipes, dataset__in=datasets).exclude(_learned_beyond(datasets))

    def learned_from(self, dataset: Dataset | int) -> Self:
        later = EarlierSource.objects.filter(dataset=dataset).values("model")
        return self.filter(Q(dataset=dataset) | Q(pk__in=later))


def _learned_beyond(datasets: DatasetQuerySet) -> Q:
    return Q(pk__in=EarlierSource.objects.exclude(dataset__in=datasets).values("model"))


class FittedModel(JobOutput):
    """A model of a dataset, which may have learned from earlier snapshots of it too."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="fitted_models")
    metric = models.ForeignKey(Metric, models.CASCADE, related_name="+")
    budget = models.FloatField(help_text="In seconds.")
    seed = models.PositiveIntegerField(default=0)
    weight_column = models.TextField(blank=True)
    snapshots = models.JSONField(
        default=list,
        blank=True,
        help_text="The ids of those that it was offered, oldest first, and ending with its own "
        "dataset. Empty for a model of one whole dataset.",
    )
    withheld_rows = models.JSONField(
        default=list, blank=True, help_text="The positions in its dataset that it must not see."
    )
    holdout = models.FileField(
        upload_to="fits", blank=True, help_text="Labelled rows that its score is reported on."
    )
    options = models.JSONField(
        default=dict, blank=True, help_text="Any of exposure, monotone, quantile and include."
    )
    refit_of = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The model whose members and weights it took.",
    )
    outdated = models.BooleanField(
        default=False, help_text="A dataset that it learned from has been corrected since."
    )
    report = models.JSONField(default=dict, blank=True)
    code = models.TextField(blank=True)
    file_size = models.BigIntegerField(null=True, blank=True)
    # No constraint, so that the model stays private when that dataset is deleted.
    recipe_source = models.ForeignKey(
        Dataset,
        models.DO_NOTHING,
        null=True,
        blank=True,
        db_constraint=False,
        related_name="+",
        help_text="Another dataset whose private recipe it holds, as release 1.1 allowed.",
    )

    objects = FittedModelQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Model {self.pk} of {self.dataset}"

    @property
    def file_name(self) -> str:
        return f"{slugify(self.dataset.name) or 'model'}-{self.pk}.autogrd"

    @property
    def request(self) -> dict[str, Any]:
        """The keywords of `start_fit` that ask for the same again."""
        asked = {"budget": self.budget, "seed": self.seed, "weight_column": self.weight_column}
        return {"metric": self.metric.name, **asked, **self.options}

    @property
    def warnings(self) -> list[str]:
        if not self.outdated:
            return []
        left_out = self.columns_left_out_of(self.dataset)
        uses = f" It uses {listed(left_out)}, since left out." if left_out else ""
        return [
            f"Model {self.pk} was built before its dataset was corrected, so its score may not "
            f"hold.{uses} Build a new model."
        ]

    def private_sources(self) -> list[Dataset]:
        """The datasets that keep it from the team."""
        earlier = self.earlier_sources.values_list("dataset", flat=True)
        sources = Dataset.objects.filter(pk__in=[self.dataset_id, self.recipe_source_id, *earlier])
        return list(sources.exclude(visibility=Visibility.TEAM))

    def columns_left_out_of(self, dataset: Dataset) -> list[str]:
        types = dataset.options.get("column_types", {})
        return [
            name for name, _ in self.report.get("importance", ()) if types.get(name) == "ignore"
        ]

    def can_be_changed_by(self, user: User | None) -> bool:
        is_builder = user is not None and user.can_contribute and self.owner_id == user.pk
        return is_builder or self.dataset.can_be_changed_by(user)


class EarlierSource(models.Model):
    """A snapshot, beside the model's own dataset, whose rows it learned from."""

    model = models.ForeignKey(FittedModel, models.CASCADE, related_name="earlier_sources")
    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="source_once", fields=["model", "dataset"])]

    def __str__(self) -> str:
        return f"Dataset {self.dataset_id} in model {self.model_id}"


class PredictionQuerySet(models.QuerySet["Prediction"]):
    def visible_to(self, user: User | None) -> Self:
        """The rows are the sender's own, and were not offered to the team."""
        if user is None:
            return self.all()
        return self.filter(model__in=FittedModel.objects.visible_to(user), owner=user)


class PredictionKind(models.TextChoices):
    PREDICT = "predict", "Predictions"
    EVALUATE = "evaluate", "Evaluation"
    DRIFT = "drift", "Drift"


class Prediction(JobOutput):
    """A model's answer to an uploaded file. The answer's own file is a CSV."""

    kind = models.CharField(max_length=8, choices=PredictionKind, default=PredictionKind.PREDICT)
    model = models.ForeignKey(FittedModel, models.CASCADE, related_name="predictions")
    source = models.FileField(upload_to="fits", blank=True)
    source_name = models.CharField(max_length=255)
    options = models.JSONField(default=dict, blank=True, help_text="How the user said to read it.")
    kept_columns = models.JSONField(default=list, blank=True, help_text="Copied to the output.")
    reasons = models.PositiveSmallIntegerField(default=0, help_text="How many for each row.")
    coverage = models.FloatField(null=True, blank=True, help_text="Of each row's interval.")
    rows = models.BigIntegerField(null=True, blank=True)
    result = models.JSONField(default=dict, blank=True)
    warnings = models.JSONField(default=list, blank=True)

    objects = PredictionQuerySet.as_manager()
    archived = False

    def __str__(self) -> str:
        return f"The result for {self.source_name}"

    @property
    def file_name(self) -> str:
        stem = slugify(PurePath(self.source_name).stem) or "table"
        return f"{stem}-{self.get_kind_display().lower()}.csv"
