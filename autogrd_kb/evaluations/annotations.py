"""A stored result's story: its link, tags and note, and its corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.evaluations.checks import checked_note, checked_tags, checked_url
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.evaluations.rows import select
from autogrd_kb.evaluations.store import store
from ranking.results import codec

_OUTCOME = ("value", "folds", "status", "error")
_COPIED = ("protocol", "fit_seconds", "rows", "url", "note", "seed", "raw_columns")


def correct(
    user: User | None, old: Evaluation, changes: Mapping[str, Any], reason: str = ""
) -> Evaluation:
    """Supersede it by a copy with these fields changed, which are as in a result's JSON.

    A `note` among them is added to the result's own.
    """
    _require_sender(user, old)
    outcome = {name: getattr(old, name) for name in _OUTCOME}
    fields = {
        "algorithm": old.algorithm.name,
        "metric": old.metric.name,
        "params": old.parameters,
        "tags": old.tag_list,
        **{name: getattr(old, name) for name in _COPIED},
        **({} if changes.keys() & outcome.keys() else outcome),  # old folds belie a new score
        **changes,
        "dataset": old.dataset_id,
        "supersedes": old.pk,
    }
    result = codec.from_json(fields)
    if old.note not in result.note:
        result = replace(result, note=f"{old.note}\n{result.note}")
    return Evaluation.objects.get(pk=store(user, [result], reason=checked_note(reason)).ids[0])


def copy_corrections(onto: Mapping[int, int]) -> list[int]:
    """Repeat each of these corrections on a newer version of its run. Returns the copies' ids."""
    rows = {row.pk: row for row in select(Evaluation.objects.all(), "pk", {*onto, *onto.values()})}
    for old, new in onto.items():
        for name in ("protocol", "board", "params", "trial"):
            setattr(rows[old], name, getattr(rows[new], name))
        rows[old].pk, rows[old].supersedes_id, rows[old].key = None, new, ""
    return [copy.pk for copy in Evaluation.objects.bulk_create(rows[old] for old in onto)]


@transaction.atomic
def annotate(
    user: User | None,
    evaluation: Evaluation,
    *,
    url: str | None = None,
    tags: Sequence[str] | None = None,
    note: str | None = None,
) -> Evaluation:
    """Change those that are given. They bear on no ranking."""
    _require_sender(user, evaluation)
    story = {
        "url": evaluation.url if url is None else checked_url(url),
        "tags": evaluation.tags if tags is None else checked_tags(tags),
        "note": evaluation.note if note is None else checked_note(note),
    }
    if changes := {name: new for name, new in story.items() if new != getattr(evaluation, name)}:
        Evaluation.objects.filter(pk=evaluation.pk).update(**changes)
        evaluation.refresh_from_db(fields=list(changes))
        dataset, detail = evaluation.dataset, f"{evaluation}: its {', '.join(changes)}"
        audit.record(user, Action.RESULTS_ANNOTATED, dataset, detail, dataset_id=dataset.pk)
    return evaluation


def _require_sender(user: User | None, evaluation: Evaluation) -> None:
    if not evaluation.can_be_retracted_by(user):
        raise PermissionDenied("Only the person who sent a result, or an admin, can change it.")
