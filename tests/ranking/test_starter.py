import gzip
import json
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from ranking.catalogue import configurations
from ranking.catalogue.columns import VIEWS
from ranking.fitting.blend_prior import traits_of
from ranking.profiles.vocabulary import STATISTICS
from ranking.results.result import Status
from ranking.starter import build, pack
from ranking.starter.__main__ import main
from ranking.starter.blends import load_blends
from ranking.starter.selection import Selected, select, select_working
from ranking.starter.workbench import Workbench
from ranking.tables.index import IndexEntry
from ranking.vocabulary.metrics import METRICS
from ranking.vocabulary.tasks import Task
from tests.ranking.frames import shaped


@cache
def shipped_lines():
    """The pack as plain JSON, read without the code that writes it."""
    with gzip.open(pack.FOLDER / "tables.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def entry(name, group="", origin="real"):
    return IndexEntry(name, Path(name), None, "y", group, origin)


def test_the_shipped_pack_is_large_current_and_small_on_disk():
    tables = pack.load_pack().tables
    counts = Counter(table.profile.task for table in tables)

    assert counts[Task.CLASSIFICATION] >= 260
    assert counts[Task.REGRESSION] >= 170
    assert max(table.profile.rows for table in tables) == 100_000
    assert sum(path.stat().st_size for path in pack.FOLDER.iterdir()) < 18e6
    assert all(table.profile.is_current and table.group and table.source for table in tables)
    assert {name for t in tables for name in t.profile.statistics.values} == STATISTICS.keys()


@pytest.mark.parametrize("task", Task)
def test_every_entry_of_the_catalogue_has_scores_on_many_groups(task):
    scored = {
        (run["algorithm"], line["group"])
        for line in shipped_lines()
        for run in line["runs"]
        if line["profile"]["task"] == task and run["scores"]
    }

    views = {entry.name for entry in configurations(task) if entry.columns in VIEWS}
    for blend in load_blends().blends:
        if blend.known.record.is_squared == (task == Task.REGRESSION):
            scored |= {(name, blend.group) for name in views & set(blend.known.record.members)}
    groups = Counter(algorithm for algorithm, _ in scored)

    assert groups.keys() == {entry.averaged_as or entry.name for entry in configurations(task)}
    assert min(groups.values()) >= 15


@pytest.mark.parametrize("metric", METRICS, ids=lambda metric: metric.name)
def test_each_shipped_model_holds_exactly_the_packs_scores(metric):
    model, sign = pack.starter_model(metric), 1 if metric.higher_is_better else -1
    evidence = model.evidence
    learned = {
        (evidence.names[row], evidence.candidates[column]): sign * evidence.scores[row, column]
        for row, column in np.argwhere(evidence.seen)
    }

    assert learned == {
        (line["name"], run["algorithm"]): pytest.approx(run["scores"][metric.name], 1e-5, 1e-9)
        for line in shipped_lines()
        for run in line["runs"]
        if metric.name in run["scores"]
    }
    assert model.reports.keys() == {"algorithm", "family"}


def test_each_blend_record_has_the_traits_that_a_fit_would_give_its_table():
    profiles = {table.name: table.profile for table in pack.load_pack().tables}
    blends = load_blends().blends

    assert len(blends) >= 60
    assert all(each.known.traits == traits_of(profiles[each.table]) for each in blends)


def test_every_real_table_and_a_few_synthetic_ones_are_selected():
    entries = [entry(f"made-{n}", "made", "synthetic") for n in range(9)]
    entries += [entry(name, "census") for name in ("huge", "large")]
    rows = {f"made-{n}": 100 + n for n in range(9)} | {"huge": 90_000, "large": 80_000}

    assert {item.name: item.rows for item in select(entries, rows)} == {
        **{f"made-{n}": 100 + n for n in (0, 3, 5, 8)},
        "large": 5_000,
        "huge": 20_000,
    }


def test_a_large_working_table_enters_at_two_sizes():
    selected = select_working([entry("huge"), entry("fair")], {"huge": 90_000, "fair": 15_000})

    sizes = {item.name: item.rows for item in selected}
    assert sizes == {"huge_sample": 10_000, "huge": 90_000, "fair": 15_000}


def test_a_new_work_folder_starts_from_what_the_pack_holds_of_the_same_tables(tmp_path):
    same, resampled = pack.load_pack().tables[:2]
    items = [
        Selected(IndexEntry(t.name, Path(), None, "y", t.group, t.origin, t.source), t.name, rows)
        for t, rows in ((same, same.profile.rows), (resampled, resampled.profile.rows + 1))
    ]
    bench = Workbench(tmp_path)

    build.adopt(items, bench, pack.FOLDER)

    assert build.assemble(items, bench, tmp_path) == 1
    assert pack.load_pack(tmp_path).tables == (same,)


@pytest.mark.slow
def test_a_build_resumes_with_only_what_is_missing(tmp_path):
    shaped(lambda a, b, *_: a + b, rows=40).to_csv(tmp_path / "sum.csv", index=False)
    (tmp_path / "index.csv").write_text("name,file,task,target\nsum,sum.csv,regression,y\n")
    earlier = {"algorithm": "mlp-deep", "status": "timeout"}
    Workbench(tmp_path / "work").put("results", "sum", {"mlp-deep": earlier})
    given = [tmp_path / "index.csv", "--work", tmp_path / "work", "--out", tmp_path / "out"]
    given += [f"--entry={name}" for name in ("mlp-deep", "ridge-tuned", "additive-rich")]

    outcome = CliRunner().invoke(main, [*map(str, given), "--jobs=1"])

    assert outcome.exit_code == 0, outcome.output
    runs = {run.algorithm: run for run in pack.load_pack(tmp_path / "out").tables[0].runs}
    assert runs.pop("mlp-deep").status == Status.TIMEOUT
    assert runs.keys() == {"ridge-tuned", "additive-rich"}
    assert runs["ridge-tuned"].scores["r2"] > 0.99
