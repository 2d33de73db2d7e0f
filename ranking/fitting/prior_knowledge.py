"""What is known before a fit begins: the advice, and what the team has made and found."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from ranking.advice.prospects import Prospects
from ranking.catalogue.custom.codec import recipe_from_json, recipe_to_json
from ranking.catalogue.recipe import Recipe
from ranking.vocabulary.metrics import Metric, metric_for
from ranking.vocabulary.tasks import Task


@dataclass(frozen=True)
class TeamRecipe:
    """A registered pipeline, or a library's estimator with the settings that won."""

    name: str
    family: str
    recipe: Recipe
    params: str = ""  # as its results are stored


@dataclass(frozen=True)
class PriorKnowledge:
    prospects: Prospects  # in the guide's metric
    recipes: tuple[TeamRecipe, ...] = ()
    members: tuple[str, ...] = ()  # of the last blend for this table or a relative, by weight

    def to_json(self) -> dict[str, Any]:
        recipes = [vars(each) | {"recipe": recipe_to_json(each.recipe)} for each in self.recipes]
        return {"prospects": self.prospects.to_json(), "recipes": recipes, "members": self.members}

    @classmethod
    def from_json(cls, sent: Mapping[str, Any]) -> Self:
        recipes = (each | {"recipe": recipe_from_json(each["recipe"])} for each in sent["recipes"])
        return cls(
            Prospects.from_json(sent["prospects"]),
            tuple(TeamRecipe(**each) for each in recipes),
            tuple(sent["members"]),
        )


def guide_for(metric: Metric) -> Metric:
    """The smooth metric by which members are chosen, raced and weighed.

    Which rows fall on which side of a threshold is too noisy to choose by.
    """
    if metric.task == Task.CLASSIFICATION:
        return metric_for(Task.CLASSIFICATION, "log_loss")
    is_absolute = any(word in metric.name for word in ("mae", "mape", "absolute"))
    return metric_for(Task.REGRESSION, "mae" if is_absolute else "rmse")
