"""An algorithm that a search may try, and what came of trying it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ranking.catalogue.recipe import Recipe
from ranking.runner.out_of_fold import FoldFit, OutOfFold

if TYPE_CHECKING:
    from ranking.runner.cross_fit import FoldData  # it imports scikit-learn

RUNNING = "running"

_SLOW_SECONDS = 15  # for all the folds


@dataclass(frozen=True)
class Candidate:
    name: str
    family: str
    recipe: Recipe
    params: str | None = ""  # as its results are stored. None: no parameters could rebuild it
    is_teams: bool = False  # not the catalogue's, so nothing is known of how it behaves
    advised_as: str = ""  # the name under which the advice knows it
    seconds: float = 0.0  # expected, for all the folds on one core
    variant_of: str = ""  # the booster whose settings it changes

    @property
    def stops_early(self) -> bool:
        return self.recipe.abilities.early_stopping

    @property
    def needs_a_child(self) -> bool:
        """Whether it must run in a child process, which can be killed."""
        return self.is_teams or (self.seconds > _SLOW_SECONDS and not self.stops_early)


@dataclass(eq=False)
class SearchTrial:
    candidate: Candidate
    fits: list[FoldFit] = field(default_factory=list)  # of the folds that are done
    out_of_fold: OutOfFold | None = None  # once it has finished
    status: str = RUNNING
    note: str = ""
    loss: float | None = None  # estimated for one that was dropped, and None if it failed
    gain: float = 0.0  # the share by which it lowered the blend's loss
    elapsed: float = 0.0  # by the budget's clock

    @property
    def name(self) -> str:
        return self.candidate.name

    @property
    def seconds(self) -> float:
        return sum(fit.seconds for fit in self.fits)

    @property
    def is_cut(self) -> bool:
        return any(fit.is_cut for fit in self.fits)

    def is_flattered(self, data: "FoldData") -> bool:
        """A booster with one fold is scored at the round that those very rows chose."""
        return data.stops_on_held_rows(self.candidate.recipe) and len(self.fits) == 1

    def forget_models(self) -> None:
        self.fits = [FoldFit(None, None, fit.rows, fit.seconds) for fit in self.fits]
