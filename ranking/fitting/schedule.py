"""What fits into a budget. If the budget never binds, the seed fixes the model."""

from collections.abc import Collection
from dataclasses import dataclass

from ranking.fitting.budget import Budget
from ranking.fitting.trial import Candidate, SearchTrial
from ranking.runner.cross_fit import FoldData
from ranking.tables import Table

_SEARCH_SHARE = 0.97  # of the budget
_FIRST_SHARE = 0.6  # of the time: the first trial gets only as many folds as fit into it
_RECIPE_SHARE = 0.25  # of the budget, at most, for one of the team's own recipes
_CELLS_A_SECOND = 700_000  # that one core can boost for enough rounds
_TEXT_CELLS = 100  # what a text costs, in numbers
_FEWEST_ROWS = 2000


@dataclass
class Schedule:
    budget: Budget
    at_once: int  # folds that are fitted side by side
    share_of_rows: float
    blending: float = 0.0  # seconds kept back to choose the mixture
    refitting: float = 0.0  # and to fit its members on all the rows
    share: float = 1.0  # of the budget, where another search is to follow

    @property
    def deadline(self) -> float:
        """When the search must end."""
        seconds = self.share * self.budget.seconds
        return _SEARCH_SHARE * seconds - min(self.blending + self.refitting, seconds / 3)

    def deadline_for(self, candidate: Candidate) -> float:
        share = _RECIPE_SHARE if candidate.is_teams else 1
        return min(self.deadline, self.budget.spent + share * self.budget.seconds)

    def expected_seconds(self, candidate: Candidate, finished: Collection[SearchTrial]) -> float:
        """The advice's figure, corrected by how the finished trials compared with theirs."""
        if not finished:
            return candidate.seconds * self.share_of_rows
        expected = sum(each.candidate.seconds for each in finished)
        return candidate.seconds * sum(each.elapsed for each in finished) / expected

    def can_afford(self, candidate: Candidate, finished: Collection[SearchTrial]) -> bool:
        left, needed = self.deadline - self.budget.spent, self.expected_seconds(candidate, finished)
        if not finished:  # a booster can stop at any round, and another can do with one fold
            return left > 0 and (candidate.stops_early or needed < 2 * left)
        return needed < left

    def can_go_on(self, trial: SearchTrial, folds: int, deadline: float, is_first: bool) -> bool:
        """Whether there is time for its other folds or, if it is the first, for its next ones."""
        done, start = len(trial.fits), self.budget.spent - trial.elapsed
        if done == folds or done % self.at_once:  # these were under way already
            return True
        wanted = min(folds, done + self.at_once) if is_first else folds
        allowed = (deadline - start) * (_FIRST_SHARE if is_first else 1)
        return trial.elapsed * wanted / done < allowed

    def refit_seconds(self, trial: SearchTrial, data: FoldData) -> float:
        """A booster's folds are its model, unless they go forward and so lack the latest rows."""
        if data.stops_on_held_rows(trial.candidate.recipe):
            return 0.0
        rounds = -(-len(trial.fits) // self.at_once)
        return 1e-9 + trial.elapsed * (1.8 if trial.candidate.stops_early else 1.5 / rounds)


def affordable_rows(table: Table, budget: Budget) -> int:
    """How many such rows there is time for a booster to learn from."""
    width = max(10, table.features.shape[1] + _TEXT_CELLS * len(table.layout.texts))
    trees = len(table.classes) if len(table.classes) > 2 else 1
    # In tenths of the budget, so that a fit which is resumed comes to the same rows.
    left = budget.seconds * round(budget.left / budget.seconds, 1)
    cells = _CELLS_A_SECOND * left * budget.threads**0.5
    return max(_FEWEST_ROWS, round(int(cells / width / trees), -3))


def sample_size(table: Table, budget: Budget) -> int | None:
    """None if there is time for all the rows."""
    return rows if (rows := affordable_rows(table, budget)) < len(table.target) else None
