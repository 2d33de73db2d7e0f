"""One runnable entry of the catalogue."""

from dataclasses import dataclass

from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.pipeline import Pipeline

from ranking.catalogue.preprocessing import Numbers, preprocessing_steps
from ranking.catalogue.snippet import snippet
from ranking.tables.table import Layout
from ranking.tasks import Task

KERNEL_ROWS = 10_000  # an exact kernel machine's time grows with the square of the rows


@dataclass(frozen=True, eq=False)
class Configuration:
    name: str
    family: str
    library: str  # the library estimator that this configures
    description: str
    model: BaseEstimator  # a template: only clones of it are fitted
    numbers: Numbers = Numbers.STANDARDISED
    probes: tuple[str, ...] = ()  # the cheap models that behave most like this one
    interpretable: bool = False
    fast_to_predict: bool = False
    max_rows: int | None = None
    max_features: int | None = None
    max_classes: int | None = None

    @property
    def task(self) -> Task:
        return Task.CLASSIFICATION if is_classifier(self.model) else Task.REGRESSION

    @property
    def probabilities(self) -> bool:
        return hasattr(self.model, "predict_proba")

    def obstacle(self, rows: int, features: int, classes: int) -> str | None:
        """Why this cannot run on a table of that shape, if it cannot."""
        for what, size, limit in (
            ("rows", rows, self.max_rows),
            ("features", features, self.max_features),
            ("classes", classes, self.max_classes),
        ):
            if limit is not None and size > limit:
                return f"{self.name} takes at most {limit:,} {what}, and this table has {size:,}."
        return None

    def estimator(self, layout: Layout | None = None) -> Pipeline:
        """An unfitted pipeline that takes the raw feature frame."""
        return self._pipeline(clone(self.model), layout)

    def code(self, layout: Layout | None = None) -> str:
        """Python that builds and fits the same pipeline without this package."""
        return snippet(
            self._pipeline(self.model, layout), layout, f"{self.name}: {self.description}"
        )

    def _pipeline(self, model: BaseEstimator, layout: Layout | None) -> Pipeline:
        return Pipeline([*preprocessing_steps(self.numbers, layout), ("model", model)])
