"""Delete what nobody needs any more, so that a busy knowledge base does not fill its disk."""

from dataclasses import dataclass
from datetime import timedelta
from importlib import import_module
from typing import Any

from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.files.storage import default_storage
from django.utils import timezone
from django.utils.module_loading import module_has_submodule

from autogrd_kb.advice.models import Recommendation, TrainedModel
from autogrd_kb.datasets.models import DRAFT_FOLDER
from autogrd_kb.jobs import presence
from autogrd_kb.jobs.models import Job
from autogrd_kb.operations.ownership import require_own_files
from autogrd_kb.operations.stored_files import files_in_use, walk

MODELS_KEPT = 10
JOBS_KEPT_FOR = timedelta(days=30)
RECOMMENDATIONS_KEPT_FOR = timedelta(days=365)
# A file is stored before its record is committed, so a new one is not yet unknown.
NEW_FILE_GRACE_PERIOD = timedelta(days=1)
SET_ASIDE_FOR = timedelta(days=7)
SET_ASIDE = "set-aside/"


@dataclass(frozen=True)
class PruneCounts:
    models: int
    jobs: int
    files: int
    set_aside: int


def prune() -> PruneCounts:
    require_own_files()
    now = timezone.now()
    presence.forget_absent()
    Session.objects.filter(expire_date__lt=now).delete()
    Recommendation.objects.filter(created_at__lt=now - RECOMMENDATIONS_KEPT_FOR).delete()
    for app in apps.get_app_configs():  # an app may have a module like this one
        if app.label != "operations" and module_has_submodule(app.module, "retention"):
            import_module(f"{app.name}.retention").prune()
    _, deleted = Job.objects.filter(finished_at__lt=now - JOBS_KEPT_FOR).delete()
    return PruneCounts(_prune_models(), deleted.get(Job._meta.label, 0), *_prune_files())


def bring_back_files() -> None:
    """Those that were set aside while an older database stood in for this one."""
    store: Any = default_storage
    aside = {name.removeprefix(SET_ASIDE) for name in walk(store, SET_ASIDE)}
    for name in aside and aside & files_in_use():
        if not store.exists(name):
            store.move(SET_ASIDE + name, name)


def _prune_models() -> int:
    """Keep each metric's newest versions, and the served one however old."""
    deleted = 0
    for metric in set(TrainedModel.objects.values_list("metric", flat=True)):
        versions = TrainedModel.objects.filter(metric=metric).order_by("-version")
        old = list(versions.values_list("pk", flat=True)[MODELS_KEPT:])
        _, counts = versions.filter(pk__in=old, served=False).delete()
        deleted += counts.get(TrainedModel._meta.label, 0)
    return deleted


def _prune_files() -> tuple[int, int]:
    """How many were deleted, and how many set aside: a newer database may still know those."""
    bring_back_files()
    store: Any = default_storage
    deleted = set_aside = 0
    for name in {name for name in walk(store) if "/" in name} - files_in_use():
        try:
            age = timezone.now() - store.get_modified_time(name)
        except FileNotFoundError:  # its record has just been deleted
            continue
        if age < (SET_ASIDE_FOR if name.startswith(SET_ASIDE) else NEW_FILE_GRACE_PERIOD):
            continue
        if name.startswith((SET_ASIDE, f"{DRAFT_FOLDER}/")):
            store.delete(name)
            deleted += 1
        else:
            store.move(name, SET_ASIDE + name)
            set_aside += 1
    return deleted, set_aside
