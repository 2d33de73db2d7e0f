"""A fit on this machine, as `fit`, the estimators and the client all run it."""

import signal
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

from autogrd.progress import Progress
from ranking.advice.advise import advise
from ranking.advice.search_prior import SearchPrior
from ranking.fitting.assembly import FitOutcome, fit_model
from ranking.fitting.blend_prior import BlendPrior, traits_of
from ranking.fitting.budget import Budget
from ranking.fitting.loss import advised_by
from ranking.fitting.objective import Objective
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.profiles.profile import Profile
from ranking.rankers.methods import DEFAULT_METHOD
from ranking.runner.threads import limited_to
from ranking.starter.blends import load_blends
from ranking.starter.pack import starter_model
from ranking.tables import Table

_PROFILE_SHARE = 0.3  # of the budget
_MIN_FOR_A_PROFILE = 4  # seconds of budget


def fit_here(
    training: TrainingData,
    settings: FitSettings,
    budget: Budget,
    progress: bool,
    known: PriorKnowledge | None = None,
) -> FitOutcome:
    """Without a team's knowledge, it plans from the starter pack."""

    def knowledge(objective: Objective) -> PriorKnowledge:
        if known:
            return known
        shown.update(0, "the profile")
        model, profile = (
            starter_model(advised_by(objective.metric)),
            profile_within(training.table, budget),
        )
        leads = tuple[str, ...]()
        if settings.question.method != DEFAULT_METHOD:  # it gives an order, and no expectations
            leads = advise(model, profile, settings.question).try_next
        blends = BlendPrior(load_blends().known(), traits_of(profile))
        return PriorKnowledge(SearchPrior.of(model, profile), (), leads, blends)

    def watch(stage: str, leaderboard: object) -> None:
        shown.update(min(round(budget.spent / budget.seconds, 2), 1), stage)

    with _ctrl_c_noted_in(budget), Progress("Fitting", progress) as shown:
        return fit_model(training, settings, knowledge, budget, watch)


@contextmanager
def _ctrl_c_noted_in(budget: Budget) -> Iterator[None]:
    """A first Ctrl-C only uses the budget up, so that there is still a model. A second raises."""

    def note(number: int, frame: object) -> None:
        budget.is_interrupted = True
        signal.signal(signal.SIGINT, signal.default_int_handler)

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def profile_within(table: Table, budget: Budget) -> Profile:
    """Without time for the probes, the table's shape alone still gets fair advice.

    The very first profile on a machine compiles its kernels, which may outlast any budget.
    """
    bare = Profile(table.task, table.rows, table.features.shape[1], len(table.classes))
    if budget.seconds < _MIN_FOR_A_PROFILE or budget.left < budget.seconds / 3:
        return bare

    def compute() -> Profile:
        from ranking.profiles.compute import compute_profile  # it loads numba

        with limited_to(budget.threads):
            return compute_profile(table)

    until, pool = budget.spent + _PROFILE_SHARE * budget.left, ThreadPoolExecutor(1)
    profile = pool.submit(compute)
    pool.shutdown(wait=False)
    while not wait([profile], 0.05).done:
        if budget.is_interrupted or budget.spent > until:
            return bare
    return profile.result()
