"""The part of the starter pack that plans a fit: what members added to blends, and when."""

import gzip
import json
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

from boltons.fileutils import atomic_save

from ranking.fitting.blend_prior import KnownBlend
from ranking.starter.pack import FOLDER

_FILE = "blends.json.gz"


@dataclass(frozen=True)
class PackBlend:
    table: str
    group: str
    known: KnownBlend


@dataclass(frozen=True)
class ViewRule:
    """When a member lowers the loss of a plain booster by `HELPS`, or when it does not."""

    member: str
    text: str
    helps: bool
    support: int
    precision: float
    held_out_precision: float | None
    base_rate: float
    passed: bool


@dataclass(frozen=True)
class BlendPack:
    blends: tuple[PackBlend, ...]
    rules: tuple[ViewRule, ...]

    def known(self, without_group: str = "") -> list[KnownBlend]:
        return [each.known for each in self.blends if each.group != without_group]


HELPS = 0.005


@cache
def load_blends(folder: Path = FOLDER) -> BlendPack:
    data = json.loads(gzip.decompress((folder / _FILE).read_bytes()))
    blends = (each | {"known": KnownBlend.from_json(each["known"])} for each in data["blends"])
    rules = (ViewRule(**each) for each in data["rules"])
    return BlendPack(tuple(PackBlend(**each) for each in blends), tuple(rules))


def write_blends(pack: BlendPack, folder: Path) -> None:
    with atomic_save(str(folder / _FILE), overwrite_part=True) as file:
        file.write(gzip.compress(json.dumps(asdict(pack)).encode(), mtime=0))
    load_blends.cache_clear()
