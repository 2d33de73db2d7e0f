"""One member's folds as work for another machine. The task and its data are plain values."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from pyarrow import feather

from ranking.catalogue.custom.codec import recipe_from_json, recipe_to_json
from ranking.catalogue.recipe import Abilities, Recipe
from ranking.fitting.executor import Executor
from ranking.fitting.mixture import HeldOut, is_hopeless
from ranking.fitting.objective import Objective
from ranking.fitting.saved_metric import SavedMetric
from ranking.fitting.trial import Candidate
from ranking.runner.cross_fit import FoldData, FoldTask
from ranking.runner.fit_cache import derived_key, fit_key, worth_keeping
from ranking.runner.folds import Splitter
from ranking.runner.out_of_fold import FoldFit
from ranking.tables import Layout, Table
from ranking.vocabulary.tasks import Task

_TABLE_VALUES = ("target", "rows", "positions", "classes", "times", "groups")
_WEIGHTS = ("weights", "exposure", "recency")


@dataclass(frozen=True, eq=False)
class SearchData:
    """What the tasks of one search have in common."""

    folds: FoldData
    objective: Objective

    def to_values(self) -> dict[str, Any]:
        table, features = self.folds.table, io.BytesIO()
        feather.write_feather(table.features, features)
        return {
            "features": features.getvalue(),
            "task": str(table.task),
            "layout": table.layout.to_json(),
            "table": {name: getattr(table, name) for name in _TABLE_VALUES},
            "splitter": vars(self.folds.splitter),
            "weights": {name: getattr(self.folds, name) for name in _WEIGHTS},
            "metric": vars(SavedMetric.of(self.objective, None)),
            "least": self.objective.least,
        }

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        table = Table(
            feather.read_feather(io.BytesIO(values["features"])),
            task=Task(values["task"]),
            layout=Layout.from_json(values["layout"]),
            **values["table"],
        )
        objective = SavedMetric(**values["metric"]).objective(table.task, table.classes)
        folds = FoldData(table, Splitter(**values["splitter"]), **values["weights"])
        return cls(folds, replace(objective, least=values["least"]))

    def adds_nothing(self, fits: Sequence[FoldFit], blend: np.ndarray, luck: float = 1) -> bool:
        """Whether a search with this blend's predictions would drop a member after these folds."""
        output = np.concatenate([fit.output for fit in fits])
        held = HeldOut.of(self.folds, {"blend": blend}).take(slice(len(output)))
        return is_hopeless(output, {"blend": 1.0}, held, self.objective, luck)


@dataclass(frozen=True)
class MemberTask:
    key: str  # under which the cache is to hold its folds
    data_key: str  # under which the search has published its `SearchData`
    blend_key: str | None  # and its blend's latest predictions. None: fit every fold regardless
    recipe: Recipe
    in_child: bool
    skip: int = 0  # the first folds, which the search fits itself

    @classmethod
    def of(cls, candidate: Candidate, data_key: str, blend_key: str | None, skip: int = 0) -> Self:
        key = _key(data_key, candidate.recipe, skip)
        return cls(key, data_key, blend_key, candidate.recipe, candidate.needs_a_child, skip)

    @property
    def suits_this_machine(self) -> bool:
        """The key depends on the libraries' versions."""
        return self.key == _key(self.data_key, self.recipe, self.skip)

    def to_json(self) -> dict[str, Any]:
        """The recipe is text: its key depends on its keywords' order, which PostgreSQL changes."""
        recipe, abilities = json.dumps(recipe_to_json(self.recipe)), asdict(self.recipe.abilities)
        return vars(self) | {"recipe": recipe, "abilities": abilities}

    @classmethod
    def from_json(cls, sent: Mapping[str, Any]) -> Self:
        fields = dict(sent)
        abilities = Abilities(**fields.pop("abilities"))
        recipe = recipe_from_json(json.loads(fields.pop("recipe")))
        return cls(recipe=replace(recipe, abilities=abilities), **fields)

    def run(
        self,
        data: FoldData,
        executor: Executor,
        is_enough: Callable[[Sequence[FoldFit]], bool],
        known: Sequence[FoldFit] = (),
        until: float = np.inf,
    ) -> list[FoldFit]:
        """The `known` folds and those after them, until they are enough. Raises `CallFailed`."""
        fits, folds = list(known), data.splitter.order[self.skip + len(known) :]
        tasks = [FoldTask(self.recipe, fold) for fold in folds]
        with closing(executor.run(data, tasks, until, self.in_child)) as made:
            for fit in made:
                fits += () if fit.is_cut else worth_keeping(self.recipe, [fit])
                if fit.is_cut or is_enough(fits):
                    break
        return fits


def _key(data_key: str, recipe: Recipe, skip: int) -> str:
    whole = fit_key(data_key, recipe)
    return derived_key(whole, skip) if skip else whole
