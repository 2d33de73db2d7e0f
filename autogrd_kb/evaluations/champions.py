"""What is best on a dataset, and in a group of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.boards import (
    Leaderboard,
    RankedStanding,
    boards_of,
    protocol_among,
    read_boards,
    scored_metric,
)
from autogrd_kb.evaluations.models import Algorithm, Evaluation, Metric, StoredStanding
from autogrd_kb.evaluations.signals import champion_changed
from ranking.results import standings
from ranking.results.result import trial_params
from ranking.results.standings import Boards, Standing
from ranking.vocabulary.metrics import find_metric
from ranking.vocabulary.words import counted, listed


@dataclass(frozen=True)
class BestResult:
    board: Leaderboard  # which it heads
    other_protocols: tuple[str, ...]
    reason: str = ""  # why a group's champion is not its newest dataset's

    @property
    def dataset(self) -> Dataset:
        return self.board.dataset

    @property
    def metric(self) -> Metric:
        return self.board.metric

    @property
    def protocol(self) -> str:
        return self.board.protocol

    @property
    def standing(self) -> Standing:
        return self.board.standings[0]

    @property
    def value(self) -> float | None:
        return self.standing.value

    @property
    def params(self) -> dict[str, Any]:
        return self.standing.parameters

    @property
    def line(self) -> RankedStanding:
        return self.board.lines[0]

    @property
    def evaluation(self) -> Evaluation:
        return self.line.evaluation

    @property
    def algorithm(self) -> Algorithm:
        return self.line.algorithm

    @cached_property
    def beaten(self) -> frozenset[str]:
        return frozenset(s.algorithm for s in self.board.standings[1:] if s.value is not None)

    @property
    def rivals(self) -> int:
        return len(self.beaten)

    @property
    def tied(self) -> tuple[str, ...]:
        return tuple(
            s.algorithm for s in self.board.standings[1:] if s.algorithm in self.board.tied
        )

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [self.reason] if self.reason else []
        if self.other_protocols:
            notes.append(
                f"It is the best under the protocol {self.protocol!r}. Scores under "
                f"{listed(self.other_protocols)} cannot be compared with it."
            )
        if not self.rivals:
            notes.append("No other algorithm has a score under this protocol.")
        elif self.tied:
            notes.append(f"Its lead over {listed(self.tied)} is within the noise.")
        elif self.standing.low is None:
            notes.append("It has no fold scores, so its lead has not been tested.")
        if self.standing.tuned:
            notes.append(f"Its score is the best of {counted(self.standing.trials, 'trial')}.")
        return tuple(notes)


def champion(
    dataset: Dataset, metric: str | None = None, protocol: str | None = None
) -> BestResult | None:
    """Unless one is named, under the protocol that compares the most algorithms."""
    if not dataset.task:
        return None
    chosen = scored_metric(dataset.task, metric, dataset.standings.all())
    boards = boards_of(dataset.pk, chosen)
    return _champion(dataset, chosen, boards, protocol and protocol_among(boards, protocol))


def group_history(user: User | None, group: str, metric: str | None = None) -> list[BestResult]:
    """The champion of each of a group's datasets, oldest first."""
    members = list(Dataset.objects.visible_to(user).in_group(group))
    # A team's group may happen to bear the name of a starter table.
    return history_of([each for each in members if not each.is_starter] or members, metric)


def group_champion(user: User | None, group: str, metric: str | None = None) -> BestResult | None:
    return title_holder(group_history(user, group, metric))


def history_of(datasets: Sequence[Dataset], metric: str | None = None) -> list[BestResult]:
    """With no `metric`, one of the task of the newest dataset that has results."""
    own = StoredStanding.objects.filter(dataset__in=datasets)
    scored = own.exclude(value=None).order_by("-dataset")
    if not (tasks := list(scored.values_list("metric__task", flat=True)[:1])):
        return []
    task = tasks[0]
    if metric and (named := find_metric(metric, [m.definition for m in Metric.objects.all()])):
        task = named.task
    chosen = scored_metric(task, metric, own.filter(metric__task=task))
    tables = read_boards(own.filter(metric=chosen))
    oldest_first = sorted(datasets, key=lambda dataset: dataset.time_order)
    found = (_champion(each, chosen, tables.get((each.pk, chosen), {})) for each in oldest_first)
    return [each for each in found if each]


def title_holder(history: Sequence[BestResult]) -> BestResult | None:
    """Scores on two datasets cannot be compared, so the title passes from one to the next.

    It does not pass to a champion that the holder has beaten, or that has beaten nobody, unless
    the holder was run there too.
    """
    holder = None
    for new in history:
        name, held_by = new.standing.algorithm, holder and holder.standing.algorithm
        met = any(standing.algorithm == held_by for standing in new.board.standings)
        if holder and not met and (name in holder.beaten or (holder.rivals and not new.rivals)):
            reason = (
                f"It won on {holder.dataset.name}, and has not been run against {name}, which "
                f"leads on the newer {new.dataset.name}."
            )
            holder = replace(holder, reason=reason)
        else:
            holder = new
    return holder


def announce_change(dataset_id: int, metric: Metric, before: Boards, after: Boards) -> None:
    leaders = (standings.champion(boards) for boards in (before, after))
    was, now = (each and (each[1].algorithm, trial_params(each[1].params)) for each in leaders)
    if was != now:
        dataset = Dataset.objects.get(pk=dataset_id)
        champion_changed.send(
            Dataset,
            dataset=dataset,
            metric=metric.name,
            champion=_champion(dataset, metric, after),
            previous=_champion(dataset, metric, before),
        )


def _champion(
    dataset: Dataset, metric: Metric, boards: Boards, protocol: str | None = None
) -> BestResult | None:
    found = standings.champion({protocol: boards[protocol]} if protocol else boards)
    if found is None:
        return None
    board = Leaderboard(dataset, metric, found[0], list(boards[found[0]]))
    return BestResult(board, tuple(other for other in boards if other != board.protocol))
