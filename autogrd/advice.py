"""Advice as a user holds it: a table to read, and an estimator or its code to take away."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from autogrd.algorithm_spec import AlgorithmSpec
from autogrd.display import SHOWN, advice_html, advice_text
from ranking.advice import advice as plain
from ranking.catalogue import find_configuration
from ranking.results.result import Status
from ranking.tables.table import Layout
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.tasks import Task

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

_ALGORITHM_COLUMNS = [
    "name",
    "family",
    "score",
    "expected_regret",
    "fit_seconds",
    "measured",
    "status",
    "runnable",
    "interpretable",
    "fast_to_predict",
    "description",
    "low",
    "high",
    "tied",
    "trials",
    "protocol",
]
_NUMBERS = ["score", "expected_regret", "fit_seconds", "measured", "low", "high"]
_FAMILY_COLUMNS = ["name", "score", "expected_regret", "algorithm"]


class Advice:
    """Ranked algorithms and families for one table and metric. Print it to see why."""

    def __init__(
        self,
        details: plain.AdviceDetails,
        model: Mapping[str, Any] | None,
        layout: Layout | None,
        known: Mapping[str, Mapping[str, Any]] | None = None,
    ) -> None:
        """`known` has the `params` and the `recipe` that a server sent with each pick."""
        self._details, self._layout, self._known = details, layout, known or {}
        self.model = model
        self.task, self.metric, self.method = details.task, details.metric, details.method
        self.notes, self.warnings = details.notes, details.warnings
        self.reasons = tuple(driver.text for driver in details.reasons)

    @property
    def table(self) -> pd.DataFrame:
        """A row for each algorithm, best first."""
        frame = pd.DataFrame(map(asdict, self._details.algorithms), columns=_ALGORITHM_COLUMNS)
        return frame.astype(dict.fromkeys(_NUMBERS, float)).rename(columns={"name": "algorithm"})

    @property
    def families(self) -> pd.DataFrame:
        """A row for each family, best first, with its most promising algorithm."""
        frame = pd.DataFrame(map(asdict, self._details.families), columns=_FAMILY_COLUMNS)
        return frame.rename(columns={"name": "family"})

    def estimator(self, algorithm: str | None = None) -> "Pipeline":
        """An unfitted scikit-learn pipeline that takes the raw feature frame.

        It is the best-ranked algorithm that can be built here, unless another is named: an entry
        of the catalogue, a team's recipe, or a library's model with its best known parameters.
        """
        return self._chosen(algorithm).estimator(self._layout)

    def code(self, algorithm: str | None = None) -> str:
        """Python that builds the same pipeline without this package."""
        return self._chosen(algorithm).code(self._layout)

    def to_json(self) -> dict[str, Any]:
        """Everything, in the form of the API's reply."""
        fields: dict[str, Any] = asdict(self._details) | {"model": self.model}
        for pick in fields["algorithms"]:
            pick |= self._known.get(pick["name"], {"params": {}, "recipe": None})
            # The server's code cannot name the columns of a table that it has not seen.
            if self._layout and (pick["code"] or find_configuration(pick["name"], Task(self.task))):
                pick["code"] = self._blueprint(pick["name"]).code(self._layout)
        return fields

    def to_text(self, top: int | None = None) -> str:
        """What `print` shows: the `top` algorithms, ten unless given, and the reasons."""
        return advice_text(self._details, self.model, top or SHOWN)

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return advice_html(self._details, self.model)

    def runnable(self, count: int) -> list[AlgorithmSpec]:
        """The best picks that can be verified on this table, as `verify` runs them."""
        picks = (self._blueprint(pick.name) for pick in self._details.algorithms if pick.runnable)
        return [each for each in picks if not self._layout or each.suits(self._layout)][:count]

    def with_warnings(self, warnings: Sequence[str]) -> "Advice":
        details = replace(self._details, warnings=tuple(dict.fromkeys([*warnings, *self.warnings])))
        return Advice(details, self.model, self._layout, self._known)

    def _blueprint(self, name: str) -> AlgorithmSpec:
        task, known = Task(self.task), self._known.get(name, {})
        params = {} if find_configuration(name, task) else known.get("params", {})
        return AlgorithmSpec(name, task, params, known.get("recipe"))

    def _chosen(self, name: str | None) -> AlgorithmSpec:
        if name is not None:
            known = recognise(name, Task(self.task))
            return self._blueprint(known.name if known else name)
        for pick in self._details.algorithms:
            if pick.status in (None, Status.OK) and self._is_sound(self._blueprint(pick.name)):
                return self._blueprint(pick.name)
        notes = " ".join(self.notes)
        raise InputError(f"No recommended algorithm can be built here. {notes}".strip())

    def _is_sound(self, blueprint: AlgorithmSpec) -> bool:
        """Whether it can be built here, for this table, and does all that the catalogue's do."""
        with suppress(InputError):
            if find_configuration(blueprint.name, blueprint.task):
                return not blueprint.recipe().install_command
            is_known = blueprint.registered or blueprint.params  # a bare name is only a guess
            if is_known and (not self._layout or blueprint.suits(self._layout)):
                method = "predict_proba" if self.task == Task.CLASSIFICATION else "predict"
                return hasattr(blueprint.estimator(self._layout), method)
        return False
