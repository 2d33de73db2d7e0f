"""What the shared models learn from: the standings on ready datasets that the team can see."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from django.db import transaction
from django.db.models import Count, Sum

from autogrd_kb.datasets.models import Dataset, Origin, dataset_key
from autogrd_kb.datasets.profiles import queue_profile
from autogrd_kb.evaluations.boards import read_boards
from autogrd_kb.evaluations.models import Algorithm, Metric, StoredStanding
from ranking.profiles.codec import profile_from_json
from ranking.rankers.knowledge import Knowledge, KnownDataset
from ranking.results.standings import Boards
from ranking.vocabulary.errors import InputError

DAMAGED_PROFILE = (
    "Its stored profile is damaged, so the models learn nothing from it. Compute the profile "
    "again, or add the dataset anew."
)

logger = logging.getLogger(__name__)


class KnowledgeWithdrawn(Exception):
    """A dataset or a name was made private, or deleted, after its results were read."""


class SharedKnowledge:
    """One task's. A summary is taken at once, and standings are loaded when asked for."""

    def __init__(self, task: str) -> None:
        self._teaching = Dataset.objects.teaching().filter(task=task)
        self._standings = StoredStanding.objects.filter(dataset__in=self._teaching)
        self._boards: dict[str, dict[int, Boards]] = {}
        self._groups = self._find_groups()
        stamps = {
            pk: (name, self._groups.get(pk), computed_at.isoformat())
            for pk, name, computed_at in self._teaching.filter(profile__isnull=False).values_list(
                "pk", "name", "profile__computed_at"
            )
        }
        # A sweep that moves no standing leaves this as it is, and so costs no retraining.
        tallies = self._standings.values_list("dataset", "metric").annotate(
            Count("pk"), Sum("pk"), Sum("adjusted", default=0)
        )
        names = dict(Metric.objects.values_list("pk", "name"))
        self._summary: dict[str, list[object]] = defaultdict(list)
        for dataset, metric, count, ids, scores in sorted(tallies):
            tally = stamps.get(dataset), count, int(ids), f"{scores:.9g}"
            self._summary[names[metric]].append(tally)
        self._algorithms = Algorithm.objects.shared().filter(task=task)
        self._teams_own = list(
            self._algorithms.filter(built_in=False).values_list("pk", "name", "family__name")
        )

    def has_results(self, metrics: Collection[str]) -> bool:
        return any(metric in self._summary for metric in metrics)

    def hash_of(self, metrics: Collection[str]) -> str:
        """Equal for as long as a model of these metrics would be given the same standings."""
        summary = [(metric, self._summary.get(metric)) for metric in sorted(metrics)]
        standings = self._standings.filter(metric__name__in=metrics)
        used = (
            set(standings.values_list("algorithm", flat=True).distinct()) if self._teams_own else ()
        )
        families = [row for row in self._teams_own if row[0] in used]
        return hashlib.sha256(repr((summary, families)).encode()).hexdigest()

    def of(self, metrics: Collection[str]) -> Knowledge:
        for name in set(metrics) - self._boards.keys():
            tables = read_boards(self._standings.filter(metric__name=name), whole=False)
            self._boards[name] = {dataset: boards for (dataset, _), boards in tables.items()}
        known = self._datasets
        boards = {
            (known[pk].key, name): own
            for name in metrics
            for pk, own in self._boards[name].items()
            if pk in known
        }
        keys = {key for key, _ in boards}
        families = dict(self._algorithms.values_list("name", "family__name"))
        used = {s.algorithm for own in boards.values() for board in own.values() for s in board}
        if used - families.keys():
            raise KnowledgeWithdrawn
        self.require_still_shared()
        return Knowledge(
            [dataset for dataset in known.values() if dataset.key in keys],
            boards,
            {name: families[name] for name in used},
        )

    def require_still_shared(self) -> None:
        read = {pk for boards in self._boards.values() for pk in boards}
        if read.difference(Dataset.objects.shared().values_list("pk", flat=True)):
            raise KnowledgeWithdrawn

    def _find_groups(self) -> dict[int, str]:
        """Without a group, a dataset joins the one named after it, or else its exact copies."""
        rows = list(self._teaching.values_list("pk", "name", "group", "content_hash"))
        named = {group for _, _, group, _ in rows if group}
        return {
            pk: group or (name if name in named else f"#{content_hash or pk}")
            for pk, name, group, content_hash in rows
        }

    @cached_property
    def _datasets(self) -> dict[int, KnownDataset]:
        rows = self._teaching.order_by("pk").values_list("pk", "name", "origin", "profile__data")
        known = {}
        for pk, name, origin, data in rows:
            try:
                profile = profile_from_json(data)
            except InputError as error:
                logger.error("Training leaves out dataset %s, %r: %s", pk, name, error)
                _report_damage(pk)
                continue
            if pk in self._groups:
                key, starter = dataset_key(pk, name, origin), origin == Origin.STARTER
                known[pk] = KnownDataset(key, name, self._groups[pk], profile, starter)
        return known


@transaction.atomic
def _report_damage(pk: int) -> None:
    """Say so on the dataset's page, and mend it if its file is here."""
    dataset = Dataset.objects.select_for_update(no_key=True).filter(pk=pk).first()
    if dataset and DAMAGED_PROFILE not in dataset.warnings:
        dataset.warnings.append(DAMAGED_PROFILE)
        dataset.save(update_fields=["warnings"])
        if dataset.has_file:
            queue_profile(None, dataset)
