"""What won on January's table: does it lead for February's, and leave other tables alone?

The two months are disjoint slices of one working table, whose group leaves the pack. The three best
picks for January that are quick are really run. The team's model is invented: it has the folds of
the best of them, with noise, and is 5% better or no better. The months are given no group.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.quality.sources import Sources, header, line, metric_named, table_rows
from ranking.advice.advice import Question
from ranking.advice.advise import advise
from ranking.advice.model import RankingModel
from ranking.advice.relatives import Relative, is_close
from ranking.advice.training import train
from ranking.catalogue import configurations
from ranking.profiles.compute import compute_profile
from ranking.profiles.profile import Profile
from ranking.rankers.knowledge import Knowledge, KnownDataset
from ranking.results.result import Result
from ranking.results.standings import Boards, leaderboard
from ranking.runner.cross_fit import FoldData, cross_fit
from ranking.runner.folds import folds_of
from ranking.runner.run import Run
from ranking.starter.pack import load_pack, starter_model
from ranking.tables import IndexEntry, ReadOptions, read_index, read_table
from ranking.vocabulary.metrics import LOSS_METRICS
from ranking.vocabulary.tasks import Task

TABLES = 8  # of each task
ROWS = 1000
OURS = "in-house"
LEADS = {"5% better": 0.05, "No better": 0.0}
FOLD_NOISE = 0.015


@dataclass(frozen=True)
class Months:
    january: Profile
    february: Profile
    boards: dict[str, Boards]  # January's, by the title of a lead


def measure(sources: Sources) -> Iterator[str]:
    index = read_index(sources.data / "working" / "index.csv")
    hits: Counter[str] = Counter()
    cases: Counter[str] = Counter()
    for task in Task:
        entries = [entry for entry in index if entry.task == task]
        drawn = [entries[n] for n in np.random.default_rng(0).permutation(len(entries))[:TABLES]]
        for title, hit in _outcomes(task, drawn):
            hits[title] += hit
            cases[title] += 1
    yield header("Outcome", "Cases")
    for title in cases:
        yield line([title, f"{hits[title]} of {cases[title]}"])


def _outcomes(task: Task, entries: list[IndexEntry]) -> Iterator[tuple[str, bool]]:
    metric, pack = metric_named(LOSS_METRICS[task]), load_pack().knowledge(task)
    groups = {entry.group for entry in entries}
    strangers = sorted({dataset.group for dataset in pack.datasets} - groups)[::8]
    unrelated = [dataset.profile for dataset in pack.datasets if dataset.group in strangers]
    pack = replace(
        pack, datasets=[d for d in pack.datasets if d.group not in {*groups, *strangers}]
    )
    model = train(pack, metric, starter_model(metric), contest=False)
    tables = [_months(entry, model) for entry in entries]

    def first(model: RankingModel, profile: Profile, lead: str | None = None) -> str:
        close = [t for t in tables if lead and is_close(t.january, profile)]
        relatives = [Relative("january", t.january, t.boards[lead or ""]) for t in close]
        advice = advise(
            model, profile, Question(top=1), relatives=relatives, families={OURS: "boosting"}
        )
        return advice.algorithms[0].name

    clear = next(iter(LEADS))
    for table in tables:
        yield "January is found as February's relative", is_close(table.january, table.february)
        for lead in LEADS:
            yield f"{lead}: leads for February", first(model, table.february, lead) == OURS
    grown = Knowledge(
        [*pack.datasets, KnownDataset("january", "january", "", tables[0].january)],
        {**pack.boards, ("january", metric.name): tables[0].boards[clear]},
        {**pack.families, OURS: "boosting"},
    )
    retrained = train(grown, metric, model, contest=False)
    for profile in unrelated:
        before, after = first(model, profile), first(retrained, profile)
        yield "An unrelated table keeps its first pick", first(model, profile, clear) == before
        yield "It does so after a retraining with one January", after == before
        yield "The team's model then leads for it", after == OURS


def _months(entry: IndexEntry, model: RankingModel) -> Months:
    whole = read_table(entry.file, ReadOptions(target=entry.target, task=entry.task))
    random = np.random.default_rng(0)
    slices = random.permutation(len(whole.target))[: 2 * ROWS].reshape(2, ROWS)
    january, february = (table_rows(whole, np.sort(rows)) for rows in slices)
    profile, metric = compute_profile(january), model.metric

    recipes = {each.name: each.recipe for each in configurations(whole.task)}
    picks = advise(model, profile, Question(max_fit_seconds=0.3)).try_next
    data = FoldData(january, folds_of(january))
    runs = (Run.of(name, cross_fit(recipes[name], data)) for name in picks)
    results = [result for run in runs for result in run.results("", whole.task, "cv")]
    best = np.array(leaderboard(results, metric)["cv"][0].folds)
    boards = {}
    for title, lead in LEADS.items():
        folds = best * (1 - lead + FOLD_NOISE * random.standard_normal(len(best)))
        ours = Result("", OURS, metric.name, folds.mean(), protocol="cv", folds=tuple(folds))
        boards[title] = leaderboard([*results, ours], metric)
    return Months(profile, compute_profile(february), boards)
