"""What a model took from each snapshot that it was offered, for one reader."""

from dataclasses import dataclass

from autogrd_kb.accounts.models import User
from autogrd_kb.accounts.references import Reference, names_for
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FittedModel


@dataclass(frozen=True)
class SnapshotUse:
    dataset: int
    name: str | None  # None if the reader may not see it
    rows: int
    reason: str  # why it gave none


def snapshots_used(reader: User | None, fitted: FittedModel) -> list[SnapshotUse]:
    """Oldest first. Empty for a model of one dataset, and until it is built."""
    if not (history := fitted.snapshots and fitted.report.get("history")):
        return []
    references = [Reference.to(Dataset, pk) for pk in fitted.snapshots]
    names = names_for(reader, references)
    uses = zip(references, history["rows"], history["reasons"], strict=True)
    return [SnapshotUse(each.id, names.get(each), rows, reason) for each, rows, reason in uses]
