"""Between a model's record and the model itself.

The science is imported on first use, so that a web process starts without scikit-learn.
"""

import tempfile
from dataclasses import asdict
from typing import TYPE_CHECKING

from boltons.cacheutils import LRU
from django.core.files import File

from autogrd_kb.datasets.files import local_copy
from autogrd_kb.fits.builds import open_file, require_built
from autogrd_kb.fits.models import FittedModel, keep

if TYPE_CHECKING:
    from ranking.fitting.predictor import Predictor

_cache = LRU(max_size=8)


def keep_model(fitted: FittedModel, model: "Predictor") -> None:
    """Store its file, and fill in the record without saving that."""
    from ranking.fitting import storage

    with tempfile.TemporaryFile() as file:
        storage.write(model, file)
        fitted.file_size = file.tell()
        keep(fitted.file, File(file))
    fitted.report, fitted.code = asdict(model.report), model.code


def load(fitted: FittedModel) -> "Predictor":
    from ranking.fitting import storage

    with open_file(fitted) as stored, local_copy(stored) as path:
        return storage.load(path, "The model's file")


def loaded(fitted: FittedModel) -> "Predictor":
    """Shared between requests, so do not change it."""
    require_built(fitted)
    # A changed model is stored under a new name, which every process notices.
    if (model := _cache.get(fitted.file.name)) is None:
        model = _cache[fitted.file.name] = load(fitted)
    return model
