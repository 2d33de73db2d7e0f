"""The starter pack as it ships: a table to a line of JSON, and a model for each metric."""

import gzip
import hashlib
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from boltons.fileutils import atomic_save

from ranking.advice.model import RankingModel
from ranking.catalogue import configurations
from ranking.profiles.codec import profile_from_json, profile_to_json
from ranking.profiles.profile import Profile
from ranking.rankers.knowledge import Knowledge, KnownDataset
from ranking.runner.run import PROTOCOL, Run
from ranking.vocabulary.metrics import Metric
from ranking.vocabulary.tasks import Task

FOLDER = Path(__file__).parent / "data"

_TABLES = "tables.jsonl.gz"
_DIGITS = 6


@dataclass(frozen=True)
class PackTable:
    name: str
    group: str
    source: str
    origin: str  # "real" or "synthetic"
    profile: Profile
    runs: tuple[Run, ...]
    protocol: str = PROTOCOL


@dataclass(frozen=True)
class Pack:
    version: str  # a hash of the content
    tables: tuple[PackTable, ...]

    def knowledge(self, task: Task) -> Knowledge:
        """A table's name is its key."""
        tables = [table for table in self.tables if table.profile.task == task]
        return Knowledge.of(
            [KnownDataset(t.name, t.name, t.group, t.profile, starter=True) for t in tables],
            [
                result
                for table in tables
                for run in table.runs
                for result in run.results(table.name, task, table.protocol)
            ],
            {entry.name: entry.family for entry in configurations(task)},
        )


def pack_version(folder: Path = FOLDER) -> str:
    return hashlib.sha256((folder / _TABLES).read_bytes()).hexdigest()[:16]


@cache
def load_pack(folder: Path = FOLDER) -> Pack:
    text = gzip.decompress((folder / _TABLES).read_bytes())
    tables = []
    for line in map(json.loads, text.splitlines()):
        line["profile"] = profile_from_json(line["profile"])
        line["runs"] = tuple(map(Run.from_json, line["runs"]))
        tables.append(PackTable(**line))
    return Pack(pack_version(folder), tuple(tables))


@cache
def starter_model(metric: Metric, folder: Path = FOLDER) -> RankingModel:
    """The model that was trained on the pack when it was built. Built-in metrics only."""
    return RankingModel.from_bytes(model_path(metric, folder).read_bytes())


def model_path(metric: Metric, folder: Path) -> Path:
    return folder / f"{metric.name}.npz"


def write_tables(tables: Iterable[PackTable], folder: Path) -> None:
    lines = [
        json.dumps(_rounded(asdict(table) | {"profile": profile_to_json(table.profile)}))
        for table in sorted(tables, key=lambda table: table.name)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    with atomic_save(str(folder / _TABLES), overwrite_part=True) as file:
        file.write(gzip.compress("\n".join(lines).encode(), mtime=0))
    load_pack.cache_clear()


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(entry) for entry in value]
    return float(f"{value:.{_DIGITS}g}") if isinstance(value, float) else value
