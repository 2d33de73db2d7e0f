"""Runnable configurations: scikit-learn pipelines that take a raw frame."""

from ranking.catalogue.classifiers import CLASSIFIERS
from ranking.catalogue.configuration import Configuration
from ranking.catalogue.regressors import REGRESSORS
from ranking.catalogue.rich_entries import RICH_CLASSIFIERS, RICH_REGRESSORS
from ranking.catalogue.view_entries import VIEW_CLASSIFIERS, VIEW_REGRESSORS
from ranking.vocabulary.tasks import Task

__all__ = ["Configuration", "configurations", "find_configuration", "runnable"]


def configurations(task: Task) -> tuple[Configuration, ...]:
    if task == Task.CLASSIFICATION:
        return RICH_CLASSIFIERS + VIEW_CLASSIFIERS + CLASSIFIERS
    return RICH_REGRESSORS + VIEW_REGRESSORS + REGRESSORS


def find_configuration(name: str, task: Task) -> Configuration | None:
    return next((entry for entry in configurations(task) if entry.name == name), None)


def runnable(task: Task, rows: int, features: int, classes: int) -> list[str]:
    """The configurations whose declared limits admit a table of this shape."""
    return [e.name for e in configurations(task) if not e.obstacle(rows, features, classes)]
