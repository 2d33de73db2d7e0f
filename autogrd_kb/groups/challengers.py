"""Build a challenger from the newest snapshot, and compare it with the model in use.

The challenger is built without some of the new rows, so the model that is compared on them is
the very one that is promoted. The next challenger learns from them too.
"""

from dataclasses import asdict

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.datasets.tables import read_whole
from autogrd_kb.fits.builds import delete_fit, start_fit
from autogrd_kb.fits.model_files import loaded
from autogrd_kb.fits.models import FitState
from autogrd_kb.groups.builds import newest_snapshot, pending_snapshot, snapshots_before
from autogrd_kb.groups.group import Group
from autogrd_kb.groups.models import Challenger, ChallengerMode
from autogrd_kb.groups.new_rows import at_positions, new_positions, read_rows
from autogrd_kb.groups.promotions import promote
from autogrd_kb.groups.signals import challenger_ready
from autogrd_kb.groups.watch import is_later, keep_policy
from autogrd_kb.jobs.attempt import Attempt, RetryableError
from ranking.fitting.evaluation import ModelComparison, compare_models
from ranking.fitting.snapshots.withholding import rows_to_withhold
from ranking.vocabulary.errors import InputError


def start_challenger(attempt: Attempt, arrived: Dataset) -> None:
    """Snapshots that arrive together get one challenger, when the last of them has been read."""
    group = Group.of(arrived)
    if arrived not in group.snapshots or group.challenger_mode == ChallengerMode.OFF:
        return
    with attempt.writing():
        group = group.locked()
        keep_policy(arrived, group.challenger_mode)
    if (incumbent := group.in_use) and (snapshot := _unchallenged(group)):
        predictor = loaded(incumbent)
        table = read_whole(snapshot)
        try:
            rows = read_rows(predictor, snapshot)
        except InputError:  # the model in use cannot read it, so none of it is known
            new = table.positions
        else:
            new = new_positions(attempt, incumbent, predictor, snapshot, rows)
        if withheld := rows_to_withhold(table, new).tolist():
            with attempt.writing():
                _build(group.locked(), snapshot, incumbent.pk, withheld)
    _drop_overtaken(attempt, Group.of(arrived))


def _unchallenged(group: Group) -> Dataset | None:
    """The newest snapshot, if it is due a challenger."""
    if not group.in_use or pending_snapshot(group):
        return None
    newest = newest_snapshot(group, group.in_use.dataset.target)
    is_due = newest is not None and is_later(newest, group.in_use)
    built = group.eligible_models.filter(dataset=newest).exclude(challenge=None)
    return newest if is_due and not built.exists() else None


def _build(group: Group, snapshot: Dataset, incumbent_id: int, withheld: list[int]) -> None:
    if (due := _unchallenged(group)) is None:
        return
    if not group.in_use or (due, group.in_use.pk) != (snapshot, incumbent_id):
        raise RetryableError("The group changed while a challenger was being planned.")
    earlier = snapshots_before(group, due)
    fitted = start_fit(None, due, earlier=earlier, withheld_rows=withheld, **group.in_use.request)
    Challenger.objects.create(model=fitted, incumbent=group.in_use)


def _drop_overtaken(attempt: Attempt, group: Group) -> None:
    """Stop building those that a newer one has overtaken."""
    challengers = group.eligible_models.exclude(challenge=None).order_by("-pk")
    for fitted in challengers.defer("code", "report")[1:]:
        if fitted.state == FitState.PENDING:
            with attempt.writing():
                delete_fit(None, fitted)


def compare_challenger(attempt: Attempt, snapshot: Dataset) -> None:
    built = Group.of(snapshot).models.filter(dataset=snapshot, state=FitState.READY)
    for challenger in Challenger.objects.filter(model__in=built, comparison__isnull=True):
        attempt.report("comparing the challenger", 0.7)
        challenger.comparison = asdict(_comparison(challenger, snapshot))
        with attempt.writing():
            group = Group.of(snapshot).locked()
            row = Challenger.objects.filter(pk=challenger.pk, comparison__isnull=True)
            if row.update(comparison=challenger.comparison) and group.challenger == challenger:
                is_wanted = group.challenger_mode == ChallengerMode.PROMOTE
                if promoted := is_wanted and challenger.verdict == "better":
                    promote(None, challenger.model, challenger.summary)
                challenger_ready.send(Challenger, challenger=challenger, promoted=promoted)


def _comparison(challenger: Challenger, snapshot: Dataset) -> ModelComparison:
    new, old = loaded(challenger.model), loaded(challenger.incumbent)
    withheld = challenger.model.withheld_rows
    ours = at_positions(read_rows(new, snapshot).labelled, withheld)
    try:
        theirs = at_positions(read_rows(old, snapshot).labelled, withheld)
        return compare_models(new, ours, old, theirs)
    except InputError:  # the track record says why the model in use cannot read them
        return ModelComparison(new.report.metric, len(ours.truth), None, None)
