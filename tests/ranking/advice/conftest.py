from dataclasses import replace

import pytest

from ranking.advice.model import RankingModel
from ranking.advice.training import train
from ranking.rankers.knowledge import Knowledge
from tests.ranking.worlds import ACCURACY, FAMILIES, two_kinds_as_results


@pytest.fixture(scope="session")
def knowledge():
    datasets, results = two_kinds_as_results(40)
    seconds = {"xgboost-deep": 20.0}
    timed = [replace(r, fit_seconds=seconds.get(r.algorithm, 0.1)) for r in results]
    return Knowledge.of(datasets, timed, FAMILIES)


@pytest.fixture(scope="session")
def model(knowledge):
    return RankingModel.from_bytes(train(knowledge, ACCURACY).to_bytes())
