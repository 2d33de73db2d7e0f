"""One runnable entry of the catalogue."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ranking.catalogue.calls import Call
from ranking.catalogue.columns import Columns
from ranking.catalogue.estimator import code, estimator
from ranking.catalogue.recipe import Abilities, Recipe
from ranking.tables.table import Layout

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

BOOSTED_CLASSES = 30  # boosting grows one tree for each class in each round
KERNEL_ROWS = 10_000  # an exact kernel machine's time grows with the square of the rows
FOREST_CELLS = 1_000_000  # rows times classes. A forest of so many takes about a gigabyte
UNWEIGHTED = Abilities(weights=False)


@dataclass(frozen=True, eq=False)
class Configuration:
    name: str
    family: str
    library: str  # the library estimator that this configures
    description: str
    model: Call
    columns: Columns = Columns.STANDARDISED
    probes: tuple[str, ...] = ()  # the cheap models that behave most like this one
    interpretable: bool = False
    fast_to_predict: bool = False
    max_rows: int | None = None
    max_features: int | None = None
    max_classes: int | None = None
    has_forest: bool = False  # of deep trees, whose every node holds a share for each class
    abilities: Abilities = field(default_factory=Abilities)
    # The entry that averages this one's fold models. `fit` makes that average from its own folds,
    # so it tries this entry where the other is advised.
    averaged_as: str | None = None

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe(self.model, self.columns, self.abilities)

    def obstacle(self, rows: int, features: int, classes: int) -> str | None:
        """Why this cannot run on a table of that shape, if it cannot."""
        most_rows = self.max_rows
        if self.has_forest and classes > BOOSTED_CLASSES:
            most_rows = FOREST_CELLS // classes
        for what, size, limit in (
            ("rows", rows, most_rows),
            ("features", features, self.max_features),
            ("classes", classes, self.max_classes),
        ):
            if limit is not None and size > limit:
                return f"{self.name} takes at most {limit:,} {what}, and this table has {size:,}."
        return None

    def estimator(self, layout: Layout | None = None) -> "Pipeline":
        """An unfitted pipeline that takes the raw feature frame."""
        return estimator(self.recipe, layout)

    def code(self, layout: Layout | None = None) -> str:
        """Python that builds and fits the same pipeline without this package."""
        return code(self.recipe, layout, f"{self.name}: {self.description}")
