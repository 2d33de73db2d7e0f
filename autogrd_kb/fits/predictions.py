"""Ask the workers for a model's predictions, score or drift on an uploaded file."""

from collections.abc import Sequence
from pathlib import PurePath

from django.core.files import File
from django.db import transaction

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.tables import options_to_json
from autogrd_kb.fits.builds import require_built
from autogrd_kb.fits.models import FittedModel, Prediction, PredictionKind, keep
from autogrd_kb.jobs.control import require_room
from autogrd_kb.jobs.models import JobKind
from autogrd_kb.jobs.queue import enqueue
from ranking.tables import ReadOptions
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.limits import Limits

MAX_EXPLAINED_FILE_ROWS = 20_000  # a row's reasons cost about 500 predictions


def start_prediction(
    user: User | None,
    fitted: FittedModel,
    upload: File,
    options: ReadOptions | None = None,
    kept_columns: Sequence[str] = (),
    *,
    kind: str = PredictionKind.PREDICT,
    reasons: int = 0,
    coverage: float | None = None,
) -> Prediction:
    require_contributor(user)
    require_built(fitted)
    if coverage is not None and fitted.report.get("classes"):
        raise InputError("Only a regression model has intervals. Leave out the coverage.")
    Limits.from_environment().check_bytes(upload.size)
    require_room(user)
    name = PurePath(upload.name or "table").name[-255:]
    prediction = Prediction(model=fitted, owner=user, source_name=name, kind=kind)
    prediction.reasons, prediction.coverage = reasons, coverage
    prediction.options = options_to_json(options or ReadOptions())
    prediction.kept_columns = list(kept_columns)
    keep(prediction.source, upload)
    with transaction.atomic():
        prediction.save()
        # With no dataset the job is its owner's alone, as the rows are.
        prediction.job = enqueue(JobKind.PREDICT, owner=user, payload={"id": prediction.pk})
        prediction.save(update_fields=["job"])
    return prediction
