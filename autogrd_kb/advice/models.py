from django.db import models
from django.db.models import Q
from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.references import Reference
from autogrd_kb.datasets.models import Dataset, visibility_filter
from autogrd_kb.evaluations.models import Algorithm, Metric


class TrainedModelManager(models.Manager["TrainedModel"]):
    def get_queryset(self) -> models.QuerySet["TrainedModel"]:
        return super().get_queryset().defer("artefact")  # megabytes, and seldom wanted


class TrainedModel(models.Model):
    """One version of a metric's model. It answers every method, for algorithms and families."""

    metric = models.ForeignKey(Metric, models.CASCADE, related_name="models")
    version = models.PositiveIntegerField()
    method = models.TextField(help_text="What `auto` uses, in words.")
    # In the database, so that it changes with `served` in one transaction. Never a pickle.
    artefact = models.BinaryField()

    revision = models.BigIntegerField(help_text="It has seen every change up to this one.")
    evidence_hash = models.CharField(max_length=64, help_text="Equal if nothing has changed.")
    datasets = models.PositiveIntegerField()
    groups = models.PositiveIntegerField()
    results = models.PositiveIntegerField()
    borrowed_from = models.TextField(blank=True, help_text="The metric that lent it evidence.")
    contested = models.BooleanField(default=False, help_text="Whether all methods were compared.")
    reports = models.JSONField(default=dict, blank=True, help_text="Held-out figures, by level.")
    prebuilt = models.BooleanField(default=False, help_text="Whether it came with the starter.")
    train_seconds = models.FloatField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    served = models.BooleanField(default=False)
    pinned = models.BooleanField(default=False, help_text="A newer model does not replace it.")
    damaged = models.BooleanField(default=False)

    objects = TrainedModelManager()

    class Meta:
        ordering = ["-id"]
        verbose_name = "model"
        constraints = [
            models.UniqueConstraint(name="model_version_unique", fields=["metric", "version"]),
            models.UniqueConstraint(
                name="one_served_model", fields=["metric"], condition=Q(served=True)
            ),
            models.CheckConstraint(
                name="pinned_model_is_served", condition=~Q(pinned=True, served=False)
            ),
            models.CheckConstraint(
                name="damaged_model_is_not_served", condition=~Q(damaged=True, served=True)
            ),
        ]

    def __str__(self) -> str:
        return f"{self.metric.name} v{self.version}"


class Split(models.Model):
    """An inner node of a model's hierarchy of algorithms: one group against another."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="splits")
    position = models.PositiveIntegerField(help_text="0 is the root.")
    left = models.JSONField()
    right = models.JSONField()

    class Meta:
        ordering = ["model_id", "position"]
        constraints = [models.UniqueConstraint(name="split_unique", fields=["model", "position"])]

    def __str__(self) -> str:
        return f"{len(self.left)} algorithms against {len(self.right)}"


class MetaRule(models.Model):
    """When one side of a split beats the other."""

    split = models.ForeignKey(Split, models.CASCADE, related_name="rules")
    text = models.TextField()
    conditions = models.JSONField()
    favours_left = models.BooleanField()
    support = models.PositiveIntegerField()
    precision = models.FloatField()
    held_out_precision = models.FloatField(null=True, blank=True)
    base_rate = models.FloatField(
        null=True, blank=True, help_text="How often the favoured side wins without the rule."
    )
    passed = models.BooleanField(help_text="Whether it held on datasets that it had not seen.")

    class Meta:
        ordering = ["id"]
        verbose_name = "meta-rule"

    def __str__(self) -> str:
        return self.text

    @property
    def favours(self) -> list[str]:
        return self.split.left if self.favours_left else self.split.right

    @property
    def over(self) -> list[str]:
        return self.split.right if self.favours_left else self.split.left


class RecommendationQuerySet(models.QuerySet["Recommendation"]):
    def visible_to(self, user: User | None) -> "RecommendationQuerySet":
        if user is None or user.is_admin:
            return self.all()
        return self.filter(visibility_filter(user, "dataset__") | Q(dataset=None, user=user))


class Recommendation(models.Model):
    """What was advised, and by which model. The same advice given again adds no record."""

    dataset = models.ForeignKey(
        Dataset, models.CASCADE, null=True, blank=True, related_name="recommendations"
    )
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    metric = models.ForeignKey(Metric, models.CASCADE, related_name="+")
    method = models.CharField(max_length=16)
    model = models.ForeignKey(
        TrainedModel, models.SET_NULL, null=True, blank=True, related_name="recommendations"
    )
    model_version = models.PositiveIntegerField(help_text="Outlives the model, which is pruned.")
    families = models.JSONField(help_text="Names, best first.")
    algorithm_ids = models.JSONField(default=list, help_text="Best first.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    objects = RecommendationQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Recommendation {self.pk}"

    @property
    def algorithms(self) -> list[Reference]:
        return [Reference.to(Algorithm, pk) for pk in self.algorithm_ids]


class StarterPack(models.Model):
    """Which starter pack is loaded, or that an admin has left it out. There is one row."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    version = models.CharField(max_length=128, blank=True)
    left_out = models.BooleanField(default=False)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        verbose_name_plural = "starter pack"
        constraints = [models.CheckConstraint(name="one_starter_pack", condition=Q(id=1))]

    def __str__(self) -> str:
        return "Starter pack (left out)" if self.left_out else f"Starter pack {self.version[:12]}"
