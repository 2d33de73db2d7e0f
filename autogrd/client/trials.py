"""The team's best settings of an algorithm, to begin a search with."""

from typing import Any

from autogrd.client.datasets import DatasetReference, DatasetResolver
from autogrd.options import check_count
from ranking.advice.trials import safe_to_enqueue


def fetch_trials(
    datasets: DatasetResolver, dataset: DatasetReference, algorithm: str, n: int, metric: str | None
) -> tuple[list[dict[str, Any]], str]:
    """Their parameters, best first, and the server's name for the algorithm."""
    check_count("n", n, least=1)
    path = datasets.address(datasets.ready(dataset)["id"], "trials/")
    found = datasets.connection.get(path, algorithm=algorithm, n=n, metric=metric)
    return [trial["params"] for trial in found["trials"]], found["algorithm"]


def for_any_range(trials: list[dict[str, Any]]) -> list[dict[str, Any]]:
    safe = list(map(safe_to_enqueue, trials))
    return [params for place, params in enumerate(safe) if params and params not in safe[:place]]
