"""A stored result's story: its link, tags and note, and its corrections."""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.evaluations.checks import checked_note, checked_tags, checked_url
from autogrd_kb.evaluations.models import Evaluation
from autogrd_kb.evaluations.store import store
from ranking.results import codec

_OUTCOME = ("value", "folds", "status", "error")


def correct(user: User | None, evaluation: Evaluation, /, **changes: Any) -> Evaluation:
    """Supersede it by a copy with these fields changed, which are as in a result's JSON."""
    _require_sender(user, evaluation)
    old = evaluation
    outcome = {name: getattr(old, name) for name in _OUTCOME}
    same_sender = old.submitter_id == (user and user.pk)
    fields = {
        "algorithm": old.algorithm.name,
        "metric": old.metric.name,
        "params": old.parameters,
        # An admin's correction stays on its sender's board.
        "protocol": old.protocol if same_sender else old.protocol_label,
        "tags": old.tag_list,
        **{name: getattr(old, name) for name in ("fit_seconds", "rows", "url", "note")},
        **{name: getattr(old, name) for name in ("seed", "raw_columns")},
        **({} if changes.keys() & outcome.keys() else outcome),  # old folds belie a new score
        **changes,
        "dataset": old.dataset_id,
        "supersedes": old.pk,
    }
    return Evaluation.objects.get(pk=store(user, [codec.from_json(fields)]).ids[0])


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
