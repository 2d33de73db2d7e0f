"""Which of a dataset's leaderboards a page shows."""

from dataclasses import dataclass

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.boards import Leaderboard, leaderboards, scored_metric
from autogrd_kb.evaluations.models import Metric
from autogrd_kb.portal.access import Request
from ranking.results.standings import protocol_key


@dataclass(frozen=True)
class BoardChoice:
    all: list[Leaderboard]
    metrics: list[Metric]  # those with results, and the one shown
    metric: Metric
    protocols: list[str]  # of that metric
    shown: Leaderboard | None


def chosen_boards(request: Request, dataset: Dataset) -> BoardChoice:
    """A metric that the address names is kept, even if nothing has been measured in it."""
    boards = leaderboards(dataset)
    metrics = {metric.name: metric for metric in Metric.objects.filter(task=dataset.task)}
    metric = metrics.get(request.GET.get("metric", ""))
    metric = metric or scored_metric(dataset.task, None, dataset.standings.all())
    own = [board for board in boards if board.metric == metric]
    wanted = protocol_key(request.GET.get("protocol", ""))
    named = (board for board in own if protocol_key(board.protocol) == wanted)
    measured = {metric, *(board.metric for board in boards)}
    offered = [each for each in metrics.values() if each in measured]
    shown = next(named, own[0] if own else None)
    return BoardChoice(boards, offered, metric, [board.protocol for board in own], shown)
