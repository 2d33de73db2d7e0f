"""Ask the workers for one model of a group's snapshots."""

from typing import Any

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.datasets.errors import DatasetNotReady
from autogrd_kb.datasets.models import Dataset, DatasetStatus
from autogrd_kb.fits.builds import start_fit
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.groups.group import Group
from ranking.vocabulary.errors import InputError


def start_group_fit(
    user: User | None, group: Group, target: str | None = None, **request: Any
) -> FittedModel:
    """The newest snapshot with labels, or with this `target`, decides columns and classes."""
    require_contributor(user)
    if pending := pending_snapshot(group):
        raise DatasetNotReady(pending)
    newest = newest_snapshot(group, target)
    if newest is None:
        wanted = f"the target {target!r}" if target else "labels"
        raise InputError(f"No snapshot that the group can learn from has {wanted}. Add one.")
    return start_fit(user, newest, earlier=snapshots_before(group, newest), **request)


def pending_snapshot(group: Group) -> Dataset | None:
    return next((each for each in group.snapshots if each.status == DatasetStatus.PENDING), None)


def newest_snapshot(group: Group, target: str | None = None) -> Dataset | None:
    labelled = (each for each in reversed(group.snapshots) if each.is_ready)
    return next((each for each in labelled if not target or each.has_target(target)), None)


def snapshots_before(group: Group, snapshot: Dataset) -> list[Dataset]:
    return [each for each in group.snapshots if each.time_order < snapshot.time_order]
