"""What is known before a fit begins: the advice, and what the team has made and found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from ranking.advice.search_prior import SearchPrior
from ranking.catalogue.custom.codec import recipe_from_json, recipe_to_json
from ranking.catalogue.recipe import Recipe
from ranking.fitting.blend_prior import BlendPrior


@dataclass(frozen=True)
class TeamRecipe:
    """A registered pipeline, or a library's estimator with the settings that won."""

    name: str
    family: str
    recipe: Recipe
    params: str = ""  # as its results are stored


@dataclass(frozen=True)
class PriorKnowledge:
    prospects: SearchPrior | None  # in the metric that `advised_by` names. None: try only `members`
    recipes: tuple[TeamRecipe, ...] = ()
    members: tuple[str, ...] = ()  # of the last blend for this table or a relative, by weight
    blends: BlendPrior = field(default_factory=BlendPrior)

    def to_json(self) -> dict[str, Any]:
        recipes = [vars(each) | {"recipe": recipe_to_json(each.recipe)} for each in self.recipes]
        prospects = self.prospects and self.prospects.to_json()
        return {
            "prospects": prospects,
            "recipes": recipes,
            "members": self.members,
            "blends": self.blends.to_json(),
        }

    @classmethod
    def from_json(cls, sent: Mapping[str, Any]) -> Self:
        recipes = (each | {"recipe": recipe_from_json(each["recipe"])} for each in sent["recipes"])
        return cls(
            SearchPrior.from_json(sent["prospects"]),
            tuple(TeamRecipe(**each) for each in recipes),
            tuple(sent["members"]),
            BlendPrior.from_json(sent["blends"]),
        )
