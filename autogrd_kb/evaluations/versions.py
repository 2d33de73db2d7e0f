"""Which version of a run counts.

A run's versions are evaluations: its first score, and each correction of it. Imports, corrections,
retractions and restorations only add versions and events. `RunHistory.counted` derives the version
that counts from them, and `settle` caches the answer in each evaluation's `retracted_*` columns.
"""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.utils import timezone

from autogrd_kb.accounts.models import User
from autogrd_kb.evaluations.models import Evaluation, Event, EventKind, Source
from autogrd_kb.evaluations.models.events import IMPORT_KINDS
from autogrd_kb.evaluations.models.results import SUPERSEDED
from autogrd_kb.evaluations.rows import in_parts, select

_CACHED = ("retracted_at", "retracted_by_id", "retraction_reason")
_COUNTS = (None, None, "")
_OF_VERSION = ("id", "first_version", "dataset_id", "source", "supersedes_id", *_CACHED)
_OF_EVENT = ("id", "evaluation_id", "kind", "record_id", "created_at", "user_id", "reason")

VersionRow = Any  # a named tuple of the columns in `_OF_VERSION`
EventRow = Any  # and of those in `_OF_EVENT`


@dataclass
class RunHistory:
    """One run's versions and events, each oldest first."""

    versions: list[VersionRow] = field(default_factory=list)
    events: list[EventRow] = field(default_factory=list)

    @cached_property
    def counted(self) -> int | None:
        """The id of the version that counts, if any does.

        Of those that are not retracted, it is the one that the latest import gave, unless a person
        has corrected the run since that version was stored.
        """
        imported = [e.evaluation_id for e in self.imports if not self.retraction(e.evaluation_id)]
        by_hand = [
            version.id
            for version in self.versions
            if version.source != Source.IMPORTED and not self.obstacles(version.id)
        ]
        return max([*imported[-1:], *by_hand], default=None)

    @cached_property
    def imports(self) -> list[EventRow]:
        """The events of imports that are not retracted. The last has priority."""
        standing = (e for e in self.events if e.kind in IMPORT_KINDS and not self._undoing(e))
        return sorted(standing, key=lambda event: event.kind != EventKind.OUTDATED)

    def retraction(self, version: int) -> EventRow | None:
        """Of this version itself, whichever imports give it."""
        return self._retractions.get((version, None))

    def withdrawal(self, version: int) -> EventRow | None:
        """The retraction of an import that took this version with it."""
        return self._withdrawals.get(version)

    def obstacles(self, version: int) -> list[EventRow]:
        """The retractions that must be undone before it can count."""
        return [event for event in (self.retraction(version), self.withdrawal(version)) if event]

    @cached_property
    def _retractions(self) -> dict[tuple[int, int | None], EventRow]:
        """Those that no restoration has undone, by version and import."""
        latest = {
            (event.evaluation_id, event.record_id): event
            for event in self.events
            if event.kind in (EventKind.RETRACTED, EventKind.RESTORED)
        }
        return {key: event for key, event in latest.items() if event.kind == EventKind.RETRACTED}

    @cached_property
    def _withdrawals(self) -> dict[int, EventRow | None]:
        """A version goes with the last import that gave it, and its corrections go with it."""
        given = {event.evaluation_id for event in self.imports}
        undone = {e.evaluation_id: self._undoing(e) for e in self.events if e.kind in IMPORT_KINDS}
        found: dict[int, EventRow | None] = {}
        for version in self.versions:
            if version.id in given:
                found[version.id] = None
            elif version.source == Source.IMPORTED:
                found[version.id] = undone.get(version.id)
            else:
                found[version.id] = found.get(version.supersedes_id)
        return found

    def _undoing(self, imported: EventRow) -> EventRow | None:
        key = imported.evaluation_id, imported.record_id
        return self._retractions.get(key) if imported.record_id else None


def histories(ids: Collection[int]) -> dict[int, RunHistory]:
    """The runs of these evaluations, by the id of each of their versions."""
    rows = Evaluation.objects.values_list(*_OF_VERSION, named=True)
    versions = {row.id: row for row in select(rows, "pk", ids)}
    firsts = {row.first_version or row.id for row in versions.values()}
    versions |= {row.id: row for row in select(rows, "pk", firsts - versions.keys())}
    versions |= {row.id: row for row in select(rows, "first_version", firsts)}

    runs: dict[int, RunHistory] = defaultdict(RunHistory)
    by_version = {}
    for pk, version in sorted(versions.items()):
        by_version[pk] = runs[version.first_version or pk]
        by_version[pk].versions.append(version)
    events = Event.objects.values_list(*_OF_EVENT, named=True)
    for event in sorted(select(events, "evaluation", versions)):
        by_version[event.evaluation_id].events.append(event)
    return by_version


def settle(user: User | None, ids: Collection[int]) -> dict[int, int]:
    """Cache what counts in the runs of these evaluations, whose datasets are locked.

    Returns the evaluations that began or ceased to count, each with its dataset's id.
    """
    runs, superseded = histories(ids), (timezone.now(), user and user.pk, SUPERSEDED)
    changes, toggled = defaultdict(list), {}
    for run in {id(run): run for run in runs.values()}.values():
        for version in run.versions:
            cached = version[-len(_CACHED) :]
            if version.id == run.counted:
                state: tuple = _COUNTS
            elif obstacles := run.obstacles(version.id):
                state = obstacles[0].created_at, obstacles[0].user_id, obstacles[0].reason
            else:
                state = cached if version.retraction_reason == SUPERSEDED else superseded
            if state != cached:
                changes[state].append(version.id)
            if (state == _COUNTS) != (version.retracted_at is None):
                toggled[version.id] = version.dataset_id
    for state, changed in changes.items():
        for part in in_parts(Evaluation.objects.all(), "pk", changed):
            part.update(**dict(zip(_CACHED, state, strict=True)), flag="")
    return toggled
