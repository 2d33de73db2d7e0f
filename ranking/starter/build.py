"""Measure an index's tables for the starter pack. Every stage resumes where it stopped."""

import queue
import sys
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

from boltons.fileutils import atomic_save
from tqdm import tqdm

from ranking.advice.training import train
from ranking.profiles.codec import profile_from_json, profile_to_json
from ranking.profiles.compute import compute_profile
from ranking.runner.run import Run, RunLimits
from ranking.runner.runner import Runner
from ranking.runner.sandbox import CallFailed, Interrupted, Sandbox
from ranking.starter.pack import PackTable, load_pack, model_path, write_tables
from ranking.starter.selection import Selected
from ranking.starter.workbench import Workbench
from ranking.tables import ReadOptions, read_table
from ranking.tables.index import IndexEntry
from ranking.vocabulary.errors import InputError
from ranking.vocabulary.metrics import METRICS

Stage = Callable[[Selected, Workbench, Sandbox], None]

_LIMITS = RunLimits(idle_seconds=600)  # a build runs in the background, and may have to wait


def count_rows(entries: Sequence[IndexEntry], bench: Workbench) -> dict[str, int]:
    for entry in tqdm(entries, "Reading", unit="table", disable=None):
        if bench.get("rows", entry.name) is None:
            table = read_table(entry.file, ReadOptions(target=entry.target, task=entry.task))
            bench.put("rows", entry.name, table.rows)
    return {entry.name: bench.get("rows", entry.name) for entry in entries}


def adopt(items: Sequence[Selected], bench: Workbench, folder: Path) -> None:
    """Take over what the pack in `folder` has measured of the same tables."""
    try:
        packed = {(t.name, t.source, t.profile.rows): t for t in load_pack(folder).tables}
    except FileNotFoundError:
        return
    for item in items:
        table = packed.get((item.name, item.entry.source, item.rows))
        if table and bench.get("results", table.name) is None:
            bench.put("profiles", table.name, profile_to_json(table.profile))
            bench.put("results", table.name, {run.algorithm: asdict(run) for run in table.runs})


def measure_results(
    item: Selected, bench: Workbench, sandbox: Sandbox, only: Collection[str] = ()
) -> None:
    """Run what the workbench lacks, so a new entry costs only itself."""
    table = item.read()
    runs = bench.get("results", item.name) or {}
    runner = Runner(table, _LIMITS, sandbox, item.splitter(table))
    for entry in item.entries(table):
        wanted = entry.name not in runs and (not only or entry.name in only)
        if wanted and not entry.recipe.install_command:
            runs[entry.name] = asdict(runner.run(entry.name, entry.recipe))
            bench.put("results", item.name, runs)


def measure_profile(item: Selected, bench: Workbench, sandbox: Sandbox) -> None:
    stored = bench.get("profiles", item.name)
    if stored is None or not profile_from_json(stored).is_current:
        profile = sandbox.call(compute_profile, item.read(), RunLimits())
        bench.put("profiles", item.name, profile_to_json(profile))


def run_stage(stage: Stage, items: Sequence[Selected], bench: Workbench, jobs: int) -> None:
    """Each of `jobs` threads drives a one-thread child process, which does the work."""
    sandboxes = [Sandbox() for _ in range(jobs)]
    idle: queue.SimpleQueue[Sandbox] = queue.SimpleQueue()
    for sandbox in sandboxes:
        idle.put(sandbox)

    def work(item: Selected) -> None:
        sandbox = idle.get()
        try:
            stage(item, bench, sandbox)
        except (InputError, CallFailed, Interrupted) as error:
            tqdm.write(f"{item.name} is left out: {error}", sys.stderr)
        finally:
            idle.put(sandbox)

    pool = ThreadPoolExecutor(jobs)
    try:
        for _ in tqdm(pool.map(work, items), total=len(items), unit="table"):
            pass
    finally:
        pool.shutdown(cancel_futures=True)
        for sandbox in sandboxes:
            sandbox.close()


def assemble(items: Sequence[Selected], bench: Workbench, folder: Path) -> int:
    """Write the tables that have a profile and results to compare, and return how many."""
    tables = []
    for item in items:
        stored, runs = bench.get("profiles", item.name), bench.get("results", item.name) or {}
        if stored is not None and len(runs) > 1:
            entry = item.entry
            finished = tuple(Run.from_json(run | {"folds": {}}) for run in runs.values())  # lighter
            about = (item.name, entry.group or entry.name, entry.source, entry.origin or "real")
            tables.append(PackTable(*about, profile_from_json(stored), finished, item.protocol))
    write_tables(tables, folder)
    return len(tables)


def train_models(folder: Path) -> None:
    pack = load_pack(folder)
    for metric in tqdm(METRICS, "Training", unit="model"):
        model = train(pack.knowledge(metric.task), metric)
        with atomic_save(str(model_path(metric, folder)), overwrite_part=True) as file:
            file.write(model.to_bytes())
