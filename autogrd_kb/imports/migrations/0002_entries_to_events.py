"""Give stored results the runs and events from which what counts is now derived.

What counted goes on counting, with two exceptions that were faults: of two versions of one run only
the newer counts, and a score whose corrections were all retracted with their imports counts again.
"""

from collections import defaultdict
from typing import Any

from django.db import migrations
from django.db.models import F, Q

SUPERSEDED = "Superseded by a correction."
LEFT_OUT = "Superseded by a correction, which was then retracted."
BATCH = 1_000


def record_imports(apps: Any, editor: Any) -> None:
    editor.execute(
        """
        INSERT INTO evaluations_event
            (evaluation_id, dataset_id, kind, record_id, label, user_id, reason, created_at)
        SELECT result.id, result.dataset_id, 'added', entry.record_id, COALESCE(entry.run, ''),
            result.submitter_id, '', result.created_at
        FROM evaluations_evaluation result
        LEFT JOIN imports_entry entry ON entry.evaluation_id = result.id
        WHERE result.source = 'imported'
        ORDER BY result.id
        """
    )


def record_corrections_and_retractions(apps: Any, editor: Any) -> None:
    Evaluation, Event = (apps.get_model("evaluations", name) for name in ("Evaluation", "Event"))
    corrections = Evaluation.objects.exclude(supersedes=None)
    touched = Q(retracted_at__isnull=False) | Q(supersedes__isnull=False)
    rows = Evaluation.objects.filter(touched | Q(pk__in=corrections.values("supersedes"))).annotate(
        record=F("entry__record"),
        withdrawn_at=F("entry__record__retracted_at"),
        withdrawn_by=F("entry__record__retracted_by"),
        withdrawal_reason=F("entry__record__retraction_reason"),
    )
    first_of: dict[int, int] = {}
    runs = defaultdict(list)
    for row in rows.defer("params", "folds", "error", "note").order_by("pk").iterator(BATCH):
        first_of[row.pk] = first_of.get(row.supersedes_id, row.pk)
        runs[first_of[row.pk]].append(row)

    later = [
        Evaluation(pk=pk, first_version=first) for pk, first in first_of.items() if pk != first
    ]
    Evaluation.objects.bulk_update(later, ["first_version"], BATCH)
    Event.objects.bulk_create((e for run in runs.values() for e in events_of(Event, run)), BATCH)
    if later:  # with no standings, `migrate` ends by deriving them, and what counts
        apps.get_model("evaluations", "StoredStanding").objects.all().delete()


def events_of(Event: Any, run: list[Any]) -> list[Any]:
    def event(row: Any, kind: str, at: Any, user: int | None, **more: Any) -> Any:
        about = {"evaluation_id": row.pk, "dataset_id": row.dataset_id}
        return Event(**about, kind=kind, created_at=at, user_id=user, **more)

    def retracted_alone(row: Any) -> bool:
        with_import = row.retracted_at == row.withdrawn_at
        return bool(row.retracted_at) and row.retraction_reason != SUPERSEDED and not with_import

    # A correction by hand now goes with the import of what it corrects. One that has outlived that
    # import must stay, so there the earlier score is recorded as retracted on its own.
    needed = set()
    for row in reversed(run):
        if row.source != "imported" and (not row.retracted_at or row.pk in needed):
            needed.add(row.supersedes_id)

    events = []
    for place, row in enumerate(run):
        if row.supersedes_id and row.source != "imported":
            events.append(event(row, "corrected", row.created_at, row.submitter_id))
        if not row.retracted_at:
            continue
        if row.withdrawn_at:
            why = {
                "reason": row.withdrawal_reason,
                "record_id": None if row.pk in needed else row.record,
            }
            events.append(event(row, "retracted", row.withdrawn_at, row.withdrawn_by, **why))
        newer = run[place + 1 :]
        if retracted_alone(row):
            reason = row.retraction_reason
        elif row.retraction_reason == SUPERSEDED and all(each.retracted_at for each in newer):
            reason = LEFT_OUT if any(map(retracted_alone, newer)) else ""
        else:
            reason = ""
        if reason:
            events.append(
                event(row, "retracted", row.retracted_at, row.retracted_by_id, reason=reason)
            )
    return events


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0005_events"), ("imports", "0001_initial")]

    operations = [
        migrations.RunPython(record_imports),
        migrations.RunPython(record_corrections_and_retractions),
    ]
