"""The server's `FitCache`. It holds no pickle, and losing it costs only time."""

import logging
import uuid
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from django.conf import settings
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import F, Sum, Window
from django.utils import timezone

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fit_cache.models import CachedFit
from autogrd_kb.jobs.attempt import AttemptSuperseded
from ranking.fitting import storage
from ranking.runner.fit_cache import FitCache
from ranking.runner.out_of_fold import FoldFit

logger = logging.getLogger(__name__)


class DatasetFitCache(FitCache):
    """What is put in is written by `save`, so that the caller chooses when to pay for that.

    With a `job_id`, it holds that job's own entries, which must be deleted when the job ends.
    """

    def __init__(
        self,
        dataset: Dataset,
        job_id: int | None = None,
        writing: Callable[[], AbstractContextManager[Any]] = transaction.atomic,
    ) -> None:
        self._dataset, self._job_id, self._writing = dataset, job_id, writing
        self._stored = CachedFit.objects.filter(dataset=dataset, job=job_id)
        self._new: dict[str, Sequence[FoldFit]] = {}

    def __contains__(self, key: str) -> bool:
        return key in self._new or self._stored.filter(key=key).exists()

    def get(self, key: str) -> Sequence[FoldFit]:
        return self._new.get(key) or [FoldFit(**fields) for fields in self.read(key, [])]

    def put(self, key: str, fits: Sequence[FoldFit]) -> None:
        self._new[key] = fits

    def save(self) -> bool:
        """Whether all that was put in is now stored."""
        written = [self.write(key, list(map(vars, fits))) for key, fits in self._new.items()]
        self._new.clear()
        _keep_to_quota()
        return all(written)

    def read(self, key: str, default: Any = None) -> Any:
        if (cached := self._stored.filter(key=key).last()) is None:
            return default
        try:
            with cached.file.open("rb") as file:
                value = storage.loads(file.read())
        except Exception:
            logger.warning("%s cannot be read, so it is made again.", cached, exc_info=True)
            return default
        self._stored.filter(key=key).update(used_at=timezone.now())
        return value

    def write(self, key: str, value: Any) -> bool:
        """Store estimators or plain values at once, and say whether that worked."""
        try:
            packed = storage.dumps(value)
            return len(packed) <= settings.FIT_CACHE_BYTES and self._store(key, packed)
        except AttemptSuperseded:
            raise
        except Exception:  # the job's own output matters more
            logger.warning("A fit could not be cached.", exc_info=True)
            return False

    def _store(self, key: str, packed: bytes) -> bool:
        cached = CachedFit(dataset=self._dataset, job_id=self._job_id, key=key, size=len(packed))
        cached.file.save(uuid.uuid4().hex, ContentFile(packed), save=False)
        try:
            with self._writing():
                if Dataset.objects.still_as(self._dataset):
                    self._stored.filter(key=key).delete()
                    cached.save()
        finally:
            if cached.pk is None:
                cached.file.delete(save=False)
        return cached.pk is not None


def _keep_to_quota() -> None:
    """Those that were used longest ago go first. A running job keeps its own."""
    so_far = Window(Sum("size"), order_by=[F("used_at").desc(), F("pk").desc()])
    lasting = CachedFit.objects.filter(job=None).annotate(so_far=so_far)
    past = lasting.filter(so_far__gt=settings.FIT_CACHE_BYTES)
    CachedFit.objects.filter(pk__in=list(past.values_list("pk", flat=True))).delete()
