"""The best result on a dataset or in a group, and the model behind it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING, Any

from autogrd import text
from autogrd.client.datasets import DatasetReference, DatasetResolver
from autogrd.client.replies import from_json
from autogrd.errors import InputError
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import counted

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from autogrd.algorithm_spec import AlgorithmSpec
    from ranking.tables.table import Layout


@dataclass(frozen=True, repr=False)
class Champion:
    algorithm: str
    family: str
    task: str
    params: Mapping[str, Any]
    metric: str
    value: float
    low: float | None  # the 95% interval; None without fold scores
    high: float | None
    protocol: str
    other_protocols: tuple[str, ...]  # their results cannot be compared with this one
    trials: int  # `value` is the best of so many settings
    tied: tuple[str, ...]  # the algorithms that a paired test cannot tell from it
    dataset: int
    dataset_name: str
    evaluation: int
    submitter: str | None
    created_at: str
    url: str
    tags: tuple[str, ...]
    note: str  # the submitter's
    notes: tuple[str, ...]  # on how it was chosen
    recipe: Mapping[str, Any] | None
    _layout: Callable[[], "Layout | None"] = field(compare=False)
    seed: int | None = None  # the estimator's, if the result recorded it
    raw_columns: bool = False  # it was fitted with no scaling before it, and is rebuilt so

    def estimator(self) -> "Pipeline":
        """Unfitted, for the raw feature frame. An `InputError` says why it cannot be rebuilt."""
        return self._spec().estimator(self._layout())

    def code(self) -> str:
        """Python that builds the same without this package."""
        return self._spec().code(self._layout())

    def to_json(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if not f.name.startswith("_")}

    def __repr__(self) -> str:
        luck = f", the best of {counted(self.trials, 'trial')}" if self.trials > 1 else ""
        interval = f" ({text.interval(self.low, self.high)})" if self.low is not None else ""
        facts = {
            self.metric: f"{text.number(self.value)}{interval}{luck}",
            "Parameters": text.settings(self.params),
            "Protocol": self.protocol,
            "Tied with": ", ".join(name for name in self.tied if name != self.algorithm),
            "From": f"{self.submitter or 'the knowledge base'}, on {self.created_at[:10]}",
            "Run": self.url,
            "Tags": ", ".join(self.tags),
            "Note": self.note,
        }
        lines = [f"{label}: {fact}" for label, fact in facts.items() if fact]
        title = text.printable(f"{self.algorithm} is the best on {self.dataset_name}")
        return text.page(text.section(title, lines), text.section("Notes", self.notes))

    def _spec(self) -> "AlgorithmSpec":
        from autogrd.algorithm_spec import AlgorithmSpec  # it loads pandas

        task = Task(self.task)
        return AlgorithmSpec(
            self.algorithm, task, self.params, self.recipe, self.seed, self.raw_columns
        )


def fetch_champion(
    datasets: DatasetResolver, dataset: DatasetReference | None, group: str | None, **query: Any
) -> Champion:
    if (dataset is None) == (group is None):
        raise InputError("Name either a dataset or a group.")
    path = "groups/best/" if dataset is None else datasets.address(dataset, "best/")
    sent = datasets.connection.get(path, group=group, **query)
    layout = partial(datasets.layout, datasets.fetch(sent["dataset"]))
    return from_json(Champion, sent | {"_layout": layout})
