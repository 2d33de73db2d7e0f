"""A fit on this machine, as `fit`, the estimators and the client all run it."""

from concurrent.futures import ThreadPoolExecutor, wait

from autogrd.progress import Progress
from ranking.advice.advise import advise
from ranking.advice.search_prior import SearchPrior
from ranking.fitting.assembly import FitOutcome, fit_model
from ranking.fitting.budget import Budget
from ranking.fitting.loss import advised_by
from ranking.fitting.objective import Objective
from ranking.fitting.prior_knowledge import PriorKnowledge
from ranking.fitting.settings import FitSettings
from ranking.fitting.training_data import TrainingData
from ranking.profiles.profile import Profile
from ranking.rankers.methods import DEFAULT_METHOD
from ranking.runner.threads import limited_to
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
        return PriorKnowledge(SearchPrior.of(model, profile), members=leads)

    def watch(stage: str, leaderboard: object) -> None:
        shown.update(min(round(budget.spent / budget.seconds, 2), 1), stage)

    with Progress("Fitting", progress) as shown:
        return fit_model(training, settings, knowledge, budget, watch)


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
    try:
        while not wait([profile], 0.05).done:
            if budget.spent > until:
                return bare
    except KeyboardInterrupt:
        budget.is_interrupted = True
        return bare
    return profile.result()
