"""How an algorithm that advice or a champion names is built on this machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ranking.catalogue import estimator as pipelines
from ranking.catalogue import find_configuration
from ranking.catalogue.calls import build
from ranking.catalogue.custom.codec import recipe_from_json, recipe_to_show
from ranking.catalogue.custom.library import library_recipe
from ranking.catalogue.custom.selectors import picked_columns
from ranking.catalogue.recipe import Recipe
from ranking.tables.table import Layout
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline


@dataclass(frozen=True)
class AlgorithmSpec:
    name: str
    task: Task
    params: Mapping[str, Any] = field(default_factory=dict)  # as they came with a result
    registered: Mapping[str, Any] | None = None  # the JSON of a team's recipe
    seed: int | None = None  # these two are as in a `Result`
    raw_columns: bool = False

    def recipe(self, layout: Layout | None = None) -> Recipe:
        """One that has passed the guard. An `InputError` says why there is none."""
        if self.registered:
            return recipe_from_json(self.registered)
        if not self.params and (entry := find_configuration(self.name, self.task)):
            return entry.recipe
        as_run: dict[str, Any] = {"seed": self.seed, "raw_columns": self.raw_columns}
        return library_recipe(self.name, self.params, self.task, layout=layout, **as_run)

    def estimator(self, layout: Layout | None) -> "Pipeline":
        recipe = self.recipe(layout)
        if recipe.install_command:
            raise InputError(f"{self.name} needs a package. Run `{recipe.install_command}`.")
        # The parser would take away, or move, a column that such a pipeline picks.
        is_parsed = layout is None or self.suits(layout)
        return pipelines.estimator(recipe, layout) if is_parsed else build(recipe.model)

    def code(self, layout: Layout | None) -> str:
        if not self.params and (entry := find_configuration(self.name, self.task)):
            return entry.code(layout)
        recipe = recipe_to_show(self.registered) if self.registered else self.recipe(layout)
        return pipelines.code(recipe, layout, self.name)

    def suits(self, layout: Layout) -> bool:
        """Whether it picks its columns by dtype, or by names among the table's features."""
        picked = picked_columns(recipe_to_show(self.registered).model) if self.registered else ()
        return all(column in layout.features for column in picked)
