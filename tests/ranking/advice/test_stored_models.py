from dataclasses import replace

from ranking.advice.advise import advise
from ranking.advice.model import RankingModel
from ranking.advice.training import train
from ranking.profiles.profile import Probe
from ranking.profiles.vocabulary import PROBES, STATISTICS
from tests.ranking.worlds import ACCURACY, profile, two_kinds


def test_a_model_answers_alike_after_a_release_adds_columns(monkeypatch):
    stored, table = train(two_kinds(), ACCURACY, contest=False).to_bytes(), profile("bumpy")
    before = advise(RankingModel.from_bytes(stored), table)
    monkeypatch.setitem(PROBES, "oracle", "all-knowing")
    monkeypatch.setitem(STATISTICS, "entropy", "entropy")
    later = replace(table, probes={"oracle": Probe({"accuracy": 1.0}, 500), **table.probes})

    assert advise(RankingModel.from_bytes(stored), later) == before
