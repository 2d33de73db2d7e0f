"""The server's `FitCache`. It holds no pickle, and losing it costs only time."""

import logging
import uuid
from collections.abc import Sequence

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import F, Sum, Window
from django.utils import timezone

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fit_cache.models import CachedFit
from ranking.fitting import storage
from ranking.runner.fit_cache import FitCache
from ranking.runner.out_of_fold import FoldFit

logger = logging.getLogger(__name__)


class DatasetFitCache(FitCache):
    """What is put in is written by `save`, so that a fit's budget does not pay for it."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._stored = dataset, CachedFit.objects.filter(dataset=dataset)
        self._new: dict[str, Sequence[FoldFit]] = {}

    def get(self, key: str) -> Sequence[FoldFit]:
        if (cached := self._stored.filter(key=key).last()) is None:
            return ()
        try:
            with cached.file.open("rb") as file:
                fits = [FoldFit(**fields) for fields in storage.loads(file.read())]
        except Exception:
            logger.warning("%s cannot be read, so it is made again.", cached, exc_info=True)
            return ()
        self._stored.filter(key=key).update(used_at=timezone.now())
        return fits

    def put(self, key: str, fits: Sequence[FoldFit]) -> None:
        self._new[key] = fits

    def save(self) -> None:
        while self._new:
            try:
                self._store(*self._new.popitem())
            except (OSError, MemoryError):  # the job's own output matters more
                logger.warning("A fit could not be cached.", exc_info=True)
        _keep_to_quota()

    def _store(self, key: str, fits: Sequence[FoldFit]) -> None:
        packed = storage.dumps([vars(fit) for fit in fits])
        if len(packed) > settings.FIT_CACHE_BYTES:
            return
        cached = CachedFit(dataset=self._dataset, key=key, size=len(packed))
        cached.file.save(uuid.uuid4().hex, ContentFile(packed), save=False)
        with transaction.atomic():
            if Dataset.objects.still_as(self._dataset):
                self._stored.filter(key=key).delete()
                cached.save()


def _keep_to_quota() -> None:
    """Those that were used longest ago go first."""
    so_far = Window(Sum("size"), order_by=[F("used_at").desc(), F("pk").desc()])
    past = CachedFit.objects.annotate(so_far=so_far).filter(so_far__gt=settings.FIT_CACHE_BYTES)
    CachedFit.objects.filter(pk__in=list(past.values_list("pk", flat=True))).delete()
