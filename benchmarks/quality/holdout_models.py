"""The starter pack's model, trained without a table's group."""

import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.quality.holdout import Case
from ranking.advice.model import RankingModel
from ranking.advice.training import train
from ranking.starter.pack import load_pack
from ranking.vocabulary.metrics import LOSS_METRICS, metric_for
from ranking.vocabulary.tasks import Task

_FOLDS = 5


def model_without(case: Case) -> RankingModel:
    """It has met neither the table's group nor a fifth of the others, drawn by lot."""
    return _model(case.task, _fold_of(case.group), case.folder.parents[1])


def _fold_of(group: str) -> int:
    return zlib.crc32(group.encode()) % _FOLDS


@cache
def _model(task: Task, fold: int, work: Path) -> RankingModel:
    pack = load_pack()
    path = work / f"model-{pack.version}-{task}-{fold}.npz"
    if not path.exists():
        others = replace(pack, tables=tuple(t for t in pack.tables if _fold_of(t.group) != fold))
        model = train(others.knowledge(task), metric_for(task, LOSS_METRICS[task]), contest=False)
        path.write_bytes(model.to_bytes())
    return RankingModel.from_bytes(path.read_bytes())
