"""A group's model in use, its challenger and its track record, as the server tells them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlencode

from autogrd import text
from autogrd.client.connection import Connection
from autogrd.client.jobs import wait_for
from autogrd.client.models import model_address
from autogrd.client.replies import Dataset, from_json
from autogrd.errors import InputError, JobFailed, NotFound

if TYPE_CHECKING:
    import pandas as pd

_SCORES = ("score", "low", "high", "promised", "promised_low", "promised_high", "baseline")
_COLUMNS = (
    *("snapshot", "model", "score", "low", "high", "holds", "drifted", "dataset", "as_of"),
    *("metric", "rows", "promised", "promised_low", "promised_high", "baseline", "problem"),
)


@dataclass(frozen=True)
class PromotionReceipt:
    model: int
    author: str | None  # None if the model went in by itself
    reason: str
    created_at: str


@dataclass(frozen=True)
class ChallengerSummary:
    id: int  # of its model, so that `client.promote` takes it
    state: str
    verdict: str | None  # "better", "worse" or "tied". None until it has been compared
    summary: str
    comparison: Mapping[str, Any] | None = field(repr=False)


@dataclass(frozen=True, repr=False)
class GroupStatus:
    name: str
    model: int | None  # in use
    previous_model: int | None
    challenger: ChallengerSummary | None
    challengers: str  # "off", "build" or "promote"
    concerns: tuple[str, ...]
    promotions: tuple[PromotionReceipt, ...]  # newest first
    snapshots: tuple[Dataset, ...]  # oldest first

    @classmethod
    def from_json(cls, sent: Mapping[str, Any]) -> Self:
        rival = sent["challenger"]
        parts = {
            "challenger": rival and from_json(ChallengerSummary, rival | {"id": rival["model"]}),
            "promotions": [from_json(PromotionReceipt, each) for each in sent["promotions"]],
            "snapshots": [from_json(Dataset, each) for each in sent["snapshots"]],
        }
        return from_json(cls, {**sent, **parts})

    def __repr__(self) -> str:
        lines = ["No model is in use."]
        if self.promotions:
            last = self.promotions[0]
            how = f"by {last.author}" if last.author else "automatically"
            when = last.created_at[:10]
            lines = [f"Model {self.model} is in use, promoted {how} on {when}. {last.reason}"]
        lines += [self.challenger.summary] if self.challenger else []
        return text.page(
            text.section(text.printable(self.name), [*lines, f"Challengers: {self.challengers}"]),
            text.section("Needs attention", self.concerns),
            text.section("Snapshots", (f"{each.as_of}  {each.name}" for each in self.snapshots)),
        )


def status_after(connection: Connection, group: str, *kinds: str) -> dict[str, Any]:
    """The group's JSON, once it has no unfinished job of these kinds."""
    while True:
        sent = connection.get("groups/status/", group=group)
        if not (job := next((each for each in sent["jobs"] if each["kind"] in kinds), None)):
            return sent
        with suppress(JobFailed, NotFound):  # the snapshot or the challenger then has the reason
            wait_for(connection, job["id"])


def group_address(route: str, group: str) -> str:
    return f"groups/{route}/?{urlencode({'group': group})}"


def model_in_use(connection: Connection, group: str) -> int:
    if (number := status_after(connection, group)["model"]) is None:
        raise NotFound(f"{group!r} has no model in use. Promote one first.", 404, "not_found")
    return int(number)


def promote(connection: Connection, model: Any, reason: str) -> PromotionReceipt:
    sent = connection.post(model_address(model, "promote/"), {"reason": reason})
    return from_json(PromotionReceipt, sent)


def roll_back(connection: Connection, group: str, reason: str) -> PromotionReceipt:
    status = status_after(connection, group)
    if (previous := status["previous_model"]) is None:
        raise InputError(f"{group!r} has no earlier model to go back to. See `client.models`.")
    return promote(connection, previous, reason or f"Went back from model {status['model']}.")


def track_record(connection: Connection, group: str, wait: bool) -> "pd.DataFrame":
    import pandas as pd

    status_after(connection, group, *["profile", "watch"] * wait)
    checks = list(connection.pages("groups/track-record/", group=group))
    return pd.DataFrame(checks, columns=_COLUMNS).astype(dict.fromkeys(_SCORES, float))


def download_predictions(connection: Connection, dataset: Dataset) -> "pd.DataFrame":
    import pandas as pd

    status_after(connection, dataset.group or dataset.name, "profile", "watch")
    with TemporaryDirectory(prefix="autogrd-") as scratch:
        file = Path(scratch, "rows.csv")
        connection.download(f"datasets/{dataset.id}/predictions/", file)
        cells = pd.read_csv(file, dtype=str, keep_default_na=False, na_values="")
    return cells.apply(_typed)


def _typed(column: "pd.Series") -> "pd.Series":
    """Numbers as such, unless that would change an identifier such as 007."""
    import pandas as pd

    with suppress(ValueError):
        return column if column.str.match(r"0\d").any() else pd.to_numeric(column)
    return column
