"""The predictions that a snapshot without labels was given."""

from django.core.files import File
from django.http import Http404
from django.utils.text import slugify

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FittedModel


def open_predictions(user: User | None, snapshot: Dataset) -> tuple[File, str]:
    """The CSV file, and a name for it."""
    checks = snapshot.checks.filter(model__in=FittedModel.objects.visible_to(user))
    check = checks.exclude(predictions="").order_by("pk").last()
    if check is None or not check.predictions.storage.exists(check.predictions.name or ""):
        raise Http404("This snapshot has no predictions.")
    return check.predictions.open("rb"), f"{slugify(snapshot.name) or 'snapshot'}-predictions.csv"
