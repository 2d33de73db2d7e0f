"""Measure what the members of a blend add to each other, on some of the pack's tables."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from threadpoolctl import threadpool_limits

from ranking.catalogue import configurations
from ranking.catalogue.columns import VIEWS
from ranking.fitting.blend_prior import KnownBlend, traits_of
from ranking.fitting.blend_record import BlendRecord
from ranking.fitting.mixture import HeldOut
from ranking.fitting.objective import objective_for
from ranking.runner.cross_fit import FoldData, cross_fit
from ranking.runner.folds import SMALL_TABLE, folds_of
from ranking.runner.run import RunLimits
from ranking.runner.sandbox import Sandbox
from ranking.starter.blends import BlendPack, PackBlend, load_blends, write_blends
from ranking.starter.pack import load_pack
from ranking.starter.selection import HOLDOUT, LARGE_ROWS, Selected
from ranking.starter.view_rules import view_rules
from ranking.starter.workbench import Workbench
from ranking.tables import Table
from ranking.vocabulary.metrics import LOSS_METRICS

SMALL_TABLES = 20
_SMALL_WORK = 120_000  # cells times classes, above which a small table is not worth its time
_USUAL = (
    *("lightgbm-single", "lightgbm-smooth-single", "lightgbm-deep-single"),
    *("lightgbm-tweedie-single", "additive-rich"),
)
_LIMITS = RunLimits(cpu_seconds=1800, idle_seconds=600)


def tables_to_blend(items: Sequence[Selected]) -> list[Selected]:
    """The working tables at their smaller size, and small real ones, each of another group."""
    working = [each for each in items if each.protocol == HOLDOUT and each.rows <= LARGE_ROWS]
    small = [each for each in items if each.protocol != HOLDOUT and 300 <= each.rows <= 3000]
    real = {each.entry.group: each for each in small if each.entry.origin != "synthetic"}
    return [*working, *list(real.values())[:SMALL_TABLES]]


def adopt_blends(bench: Workbench, folder: Path) -> None:
    """Take over the records of the pack in `folder`."""
    with suppress(FileNotFoundError):
        for each in load_blends(folder).blends:
            if bench.get("blends", each.table) is None:
                bench.put("blends", each.table, asdict(each.known.record))


def assemble_blends(bench: Workbench, folder: Path) -> None:
    """Write the records of the tables that the pack in `folder` holds."""
    tables = [table for table in load_pack(folder).tables if bench.get("blends", table.name)]
    records = [BlendRecord.from_json(bench.get("blends", table.name)) for table in tables]
    blends = (
        PackBlend(table.name, table.group, KnownBlend(record, traits_of(table.profile)))
        for table, record in zip(tables, records, strict=True)
    )
    write_blends(BlendPack(tuple(blends), tuple(view_rules(tables, records))), folder)


def measure_blends(item: Selected, bench: Workbench, sandbox: Sandbox) -> None:
    if bench.get("blends", item.name) is None:
        table = item.read()
        if item.protocol == HOLDOUT or table.features.size * len(table.classes) <= _SMALL_WORK:
            bench.put("blends", item.name, asdict(sandbox.call(blend_record, table, _LIMITS)))


def blend_record(table: Table) -> BlendRecord:
    """On `fit`'s folds. Two of them hold rows enough, unless the table is small."""
    splitter, shape = folds_of(table), (table.rows, table.features.shape[1], len(table.classes))
    data = FoldData(table, splitter if table.rows <= SMALL_TABLE else splitter.first(2))
    with threadpool_limits(1):
        found = {
            entry.name: cross_fit(entry.recipe, data)
            for entry in configurations(table.task)
            if (entry.name in _USUAL or entry.columns in VIEWS) and not entry.obstacle(*shape)
        }
    held = HeldOut.of(data, {name: each.predictions for name, each in found.items()})
    objective = objective_for(table.task, LOSS_METRICS[table.task], table.labels)
    seconds = (round(sum(fit.seconds for fit in each.fits), 3) for each in found.values())
    return BlendRecord(tuple(found), held.pair_losses(objective), tuple(seconds), not table.classes)
