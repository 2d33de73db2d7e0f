from typing import Any, ClassVar

from django.contrib.auth import models as auth
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils import timezone


class Role(models.TextChoices):
    VIEWER = "viewer"
    CONTRIBUTOR = "contributor"
    ADMIN = "admin"


class UserManager(auth.UserManager["User"]):
    def create_superuser(self, *args: Any, **fields: Any) -> "User":
        return super().create_superuser(*args, **{**fields, "role": Role.ADMIN})

    def get_by_natural_key(self, username: str | None) -> "User":
        if user := self.named(username or ""):
            return user
        raise self.model.DoesNotExist

    def named(self, name: str) -> "User | None":
        """In any letter case, except that two such names from release 1.0 must be typed exactly."""
        alike = self.names_like(name)
        return self.filter(username=alike[0] if len(alike) == 1 else name).first()

    def names_like(self, name: str) -> list[str]:
        """Compared here, since each database has its own rules of letter case."""
        names = self.values_list("username", flat=True)
        return [other for other in names if other.casefold() == name.casefold()]


class User(auth.AbstractUser):
    role = models.CharField(max_length=16, choices=Role, default=Role.CONTRIBUTOR)
    identity = models.CharField(
        max_length=600,
        blank=True,
        default="",
        help_text="The issuer and subject that single sign-on knows them by.",
    )
    session_epoch = models.PositiveIntegerField(default=0, editable=False)

    _password: str | None  # Django keeps a new password here until it is saved

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        ordering = ["username"]
        constraints = [
            models.CheckConstraint(
                name="user_rights_follow_role",
                condition=Q(role=Role.ADMIN, is_staff=True, is_superuser=True)
                | Q(role__in=[Role.VIEWER, Role.CONTRIBUTOR], is_staff=False, is_superuser=False),
            ),
            models.UniqueConstraint(
                name="one_user_for_an_identity", fields=["identity"], condition=~Q(identity="")
            ),
        ]

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.is_staff = self.is_superuser = self.is_admin  # what Django's admin site looks at
        if self._password is not None:  # a new password, however it was set, ends a lockout
            LoginFailure.objects.filter(username=LoginFailure.key(self.username)).delete()
        super().save(*args, **kwargs)

    def clean(self) -> None:
        super().clean()
        # No constraint: a database from 1.0 may hold two such names, and both keep working.
        if self.pk is None and User.objects.names_like(self.username or ""):
            raise ValidationError({"username": "That username is taken. Choose another."})

    def get_session_auth_hash(self) -> str:
        """Switching someone off ends their sessions for good, as a new password does."""
        return f"{super().get_session_auth_hash()}{self.session_epoch or ''}"

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def can_contribute(self) -> bool:
        return self.role != Role.VIEWER


class Scope(models.TextChoices):
    READ = "read", "Read only"
    WRITE = "write", "Read and write"


class Token(models.Model):
    """An API token. Only a digest of its secret is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=16, help_text="The secret's start, to tell tokens apart.")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    scope = models.CharField(max_length=8, choices=Scope, default=Scope.WRITE)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)
    last_used_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(name="token_scope_known", condition=Q(scope__in=Scope.values))
        ]

    def __str__(self) -> str:
        return f"{self.name} ({self.prefix}…)"

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= timezone.now() else "active"


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def open(self) -> "InvitationQuerySet":
        """Those that still work. An invitation is only as good as the admin who gave it."""
        unused = self.filter(accepted_at=None, expires_at__gt=timezone.now())
        return unused.filter(created_by__role=Role.ADMIN, created_by__is_active=True)


class Invitation(models.Model):
    """A link that lets one person make an account. Only a digest of its secret is kept."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    role = models.CharField(max_length=16, choices=Role, default=Role.CONTRIBUTOR)
    note = models.CharField(max_length=200, blank=True, help_text="Whom it is meant for.")
    created_by = models.ForeignKey(User, models.CASCADE, related_name="invitations")
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()
    accepted_at = models.DateTimeField(null=True, blank=True)
    accepted_by = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")

    objects = InvitationQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(name="invitation_role_known", condition=Q(role__in=Role.values))
        ]

    def __str__(self) -> str:
        return f"Invitation for {self.note or 'a ' + self.role}"


class LoginFailure(models.Model):
    """A wrong password. It is counted in the database, which every web process shares."""

    archived = False  # it matters only to the server that it happened on

    username = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return f"{self.username} from {self.address}"

    @staticmethod
    def key(username: str) -> str:
        """Every spelling of a name counts towards one limit."""
        return username.casefold()[:150]


class Action(models.TextChoices):
    DATASET_ADDED = "dataset.added", "Added a dataset"
    DATASET_CHANGED = "dataset.changed", "Changed a dataset"
    DATASET_DELETED = "dataset.deleted", "Deleted a dataset"
    RESULTS_ADDED = "results.added", "Added results"
    RESULTS_RETRACTED = "results.retracted", "Retracted results"
    RESULTS_RESTORED = "results.restored", "Restored results"
    RESULTS_SUPERSEDED = "results.superseded", "Corrected results"
    RESULTS_ANNOTATED = "results.annotated", "Changed a result's link, tags or note"
    IMPORT_RETRACTED = "import.retracted", "Retracted an import"
    IMPORT_RESTORED = "import.restored", "Restored an import"
    RECIPE_REGISTERED = "recipe.registered", "Registered a recipe"
    ALGORITHM_CHANGED = "algorithm.changed", "Changed an algorithm"
    MODEL_FITTED = "model.fitted", "Built a model"
    THRESHOLD_SET = "model.threshold", "Set a model's threshold"
    MODEL_DELETED = "model.deleted", "Deleted a model"
    MODEL_PROMOTED = "model.promoted", "Put a model in use"
    CHALLENGERS_SET = "challengers.set", "Changed what a new snapshot sets off"
    METRIC_ADDED = "metric.added", "Registered a metric"
    MODEL_PINNED = "model.pinned", "Pinned a model"
    MODEL_UNPINNED = "model.unpinned", "Unpinned a model"
    STARTER_LOADED = "starter.loaded", "Loaded the starter pack"
    STARTER_REMOVED = "starter.removed", "Left out the starter pack"
    USER_ADDED = "user.added", "Added a user"
    USER_INVITED = "user.invited", "Invited someone"
    INVITATION_WITHDRAWN = "invitation.withdrawn", "Withdrew an invitation"
    USER_LINKED = "user.linked", "Linked an account to single sign-on"
    USER_UNLINKED = "user.unlinked", "Unlinked an account from single sign-on"
    ROLE_CHANGED = "role.changed", "Changed a role"
    ACCESS_CHANGED = "access.changed", "Changed whether someone may log in"
    TOKEN_CREATED = "token.created", "Created a token"
    TOKEN_REVOKED = "token.revoked", "Revoked a token"
    WEBHOOK_ADDED = "webhook.added", "Added a webhook"
    WEBHOOK_REMOVED = "webhook.removed", "Removed a webhook"


class AuditEvent(models.Model):
    actor = models.ForeignKey(
        User,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Empty for a command or a worker.",
    )
    # An `Action`. The field lists no choices, so that a new one needs no migration.
    action = models.CharField(max_length=32)
    # Text and references, which `audit.lines_for` puts into words.
    subject_parts = models.JSONField(default=list, help_text="What was acted on.")
    detail_parts = models.JSONField(default=list, blank=True)
    # Not a foreign key: the trail outlives the dataset.
    dataset_id = models.BigIntegerField(null=True, blank=True, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Event {self.pk}: {self.get_action_display()}"

    def get_action_display(self) -> str:
        return dict(Action.choices).get(self.action, self.action)


class DeletedRecord(models.Model):
    """What is left of a record that others may refer to. Only admins read its name."""

    model = models.CharField(max_length=100)
    record_id = models.BigIntegerField()
    name = models.TextField()
    merged_into = models.BigIntegerField(
        null=True, blank=True, help_text="The id of the record that took its place."
    )

    class Meta:
        constraints = [models.UniqueConstraint(name="deleted_once", fields=["model", "record_id"])]

    def __str__(self) -> str:
        return f"Deleted {self.model} {self.record_id}"
