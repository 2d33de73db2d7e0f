from autogrd_kb.evaluations.models.events import Event, EventKind
from autogrd_kb.evaluations.models.results import (
    Evaluation,
    EvaluationQuerySet,
    Flag,
    Source,
    StoredStanding,
)
from autogrd_kb.evaluations.models.vocabulary import Algorithm, Family, Metric, RecipeVersion

__all__ = [
    "Algorithm",
    "Evaluation",
    "EvaluationQuerySet",
    "Event",
    "EventKind",
    "Family",
    "Flag",
    "Metric",
    "RecipeVersion",
    "Source",
    "StoredStanding",
]
