"""Try one candidate after another on the same folds, while that is likely to help."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from ranking.fitting.budget import Budget
from ranking.fitting.executor import Executor, out_of_time
from ranking.fitting.importance import MOST_ROWS
from ranking.fitting.mixture import HeldOut, is_hopeless, weigh
from ranking.fitting.objective import Objective
from ranking.fitting.plan import Plan
from ranking.fitting.report import DROPPED
from ranking.fitting.schedule import Schedule
from ranking.fitting.storage import obstacle_to_saving
from ranking.fitting.training_data import TrainingData
from ranking.fitting.trial import Candidate, SearchTrial
from ranking.results.result import Status
from ranking.runner.cross_fit import FoldTask, cross_fit
from ranking.runner.fit_cache import FitCache, data_key, fit_key, worth_keeping
from ranking.runner.folds import folds_of
from ranking.runner.out_of_fold import FoldFit
from ranking.runner.sandbox import CallFailed

_NEVER_DROPPED = 2  # the first trials
_LAST_RESORT_ROWS = 1000


class Search:
    def __init__(
        self,
        training: TrainingData,
        objective: Objective,
        budget: Budget,
        seed: int,
        watch: Callable[["Search", str], None],
        cache: FitCache,
        rows: int | None,
    ) -> None:
        """`rows` is the size of the sample to learn from, if not from all."""
        self.training, self.table = training, training.table
        table = self.table
        self.objective, self.budget, self.seed = objective, budget, seed
        self.rows = rows
        self.data = training.in_folds(folds_of(table, seed, self.rows))
        self.folds_dealt = len(self.data.splitter.folds)
        cells = (self.rows or table.rows) * table.features.shape[1]
        self.executor = Executor(cells, budget, lambda: self.announce(self._stage))
        self.schedule = Schedule(budget, self.executor.size, (self.rows or table.rows) / table.rows)
        self.trials: list[SearchTrial] = []
        self.is_bound = False  # by the budget
        self._watch, self._stage = watch, ""
        data = self.data
        self._cache, self._key = (
            cache,
            data_key(data.table, data.splitter, data.weights, data.recency),
        )
        self._shares: dict[str, float] = {}
        self._loss = np.inf  # of the blend so far

    @property
    def finished(self) -> dict[str, SearchTrial]:
        return {trial.name: trial for trial in self.trials if trial.out_of_fold}

    @property
    def _is_dropping(self) -> bool:
        return len(self.finished) >= _NEVER_DROPPED

    def announce(self, stage: str) -> None:
        self._stage = stage
        self._watch(self, stage)

    def held_out(self) -> HeldOut:
        """The held rows of the folds in use, with what the finished trials predicted for them."""
        outputs = {t.name: t.out_of_fold.predictions for t in self.trials if t.out_of_fold}
        return HeldOut.of(self.data, outputs)

    def run(self, plan: Plan) -> None:
        """Afterwards at least one trial has finished."""
        while not self.budget.is_interrupted and (candidate := self._next(plan)):
            self._try(candidate, may_drop=self._is_dropping and candidate.name not in plan.leads)
        for candidate in plan.last_resorts:
            if not self.finished:
                self._resort_to(candidate)

    def _next(self, plan: Plan) -> Candidate | None:
        wanted = plan.next(self.trials)
        if wanted is None or self._can_afford(wanted):
            return wanted
        self.is_bound = True
        return plan.next(self.trials, self._can_afford)

    def _can_afford(self, candidate: Candidate) -> bool:
        return self.schedule.can_afford(candidate, self.finished.values())

    def _key_of(self, candidate: Candidate) -> str:
        return fit_key(self._key, candidate.recipe)

    def _try(self, candidate: Candidate, may_drop: bool) -> None:
        self.announce(candidate.name)
        key = self._key_of(candidate)
        known = self._cache.get(key)[: len(self.data.splitter.folds)]
        self.trials.append(trial := SearchTrial(candidate))
        try:
            for fit in known:  # judged fold by fold too, so that the cache changes no decision
                trial.elapsed += fit.seconds / self.executor.size
                self._add(trial, fit, may_drop)
            race = partial(self._race, trial, may_drop)
            trial.out_of_fold = cross_fit(candidate.recipe, self.data, race, known)
        except ImportError as error:
            trial.status, trial.note = Status.FAILED, str(error)
        except _Hopeless:
            trial.status = DROPPED
            trial.note = f"It added nothing on {len(trial.fits)} of the folds."
        except CallFailed as failure:
            self.is_bound |= failure.status == Status.TIMEOUT and not candidate.is_teams
            self._end_early(trial, failure.status, str(failure))
        if len(trial.fits) > len(known) and not trial.is_cut:
            self._cache.put(key, worth_keeping(candidate.recipe, trial.fits))
        if trial.out_of_fold:
            self._take_stock(trial)
        else:
            trial.forget_models()

    def _race(self, trial: SearchTrial, may_drop: bool, tasks: list[FoldTask]) -> Iterator[FoldFit]:
        """Fit fold after fold, until it is done, hopeless or out of time."""
        candidate, folds = trial.candidate, len(self.data.splitter.folds)
        recipe, in_child = candidate.recipe, candidate.needs_a_child
        self.executor.load(self.data, recipe, self.schedule.deadline, in_child)
        is_first, start = not self.finished, self.budget.spent - trial.elapsed
        deadline = self.schedule.deadline_for(candidate)
        with closing(self._fit_folds(trial, tasks, deadline)) as fits:
            for fit in fits:
                if fit.is_cut and (trial.fits or not is_first):
                    raise out_of_time()
                trial.elapsed = self.budget.spent - start
                self._add(trial, self._to_keep(trial, fit), may_drop)
                if not self.schedule.can_go_on(trial, folds, deadline, is_first):
                    raise out_of_time()
                yield trial.fits[-1]

    def _fit_folds(
        self, trial: SearchTrial, tasks: list[FoldTask], until: float
    ) -> Generator[FoldFit, None, None]:
        return self.executor.run(self.data, tasks, until, trial.candidate.needs_a_child)

    def _add(self, trial: SearchTrial, fit: FoldFit, may_drop: bool) -> None:
        trial.fits.append(fit)
        if may_drop and len(trial.fits) < len(self.data.splitter.folds):
            self._drop_if_hopeless(trial)

    def _to_keep(self, trial: SearchTrial, fit: FoldFit) -> FoldFit:
        is_untested = trial.candidate.is_teams and not trial.fits
        if is_untested and (obstacle := obstacle_to_saving(fit.model)):
            raise CallFailed(Status.FAILED, obstacle)
        # A forest can take gigabytes. Only the first folds' models serve to measure importance.
        is_spare = sum(len(each.output) for each in trial.fits) >= MOST_ROWS
        return worth_keeping(trial.candidate.recipe, [fit])[0] if is_spare else fit

    def _drop_if_hopeless(self, trial: SearchTrial) -> None:
        output = np.concatenate([fit.output for fit in trial.fits])
        held = self.held_out().take(slice(len(output)))
        if is_hopeless(output, self._shares, held, self.objective):
            # These folds may be hard or easy, so its loss is put in proportion to another's.
            rival = self.finished[next(iter(self._shares))]
            own, theirs = (held.loss(o, self.objective) for o in (output, held.outputs[rival.name]))
            trial.loss = own * (rival.loss or 0) / theirs if theirs else own
            raise _Hopeless

    def _take_stock(self, trial: SearchTrial) -> None:
        trial.status = Status.OK
        held, before, start = self.held_out(), self._loss, self.budget.spent
        self._shares, self._loss = weigh(held, self.objective)
        weighed, few = self.budget.spent, held.thinned()
        self.objective.score(few.truth, few.outputs[trial.name], few.weights)
        scorings = 250 if self.objective.of_labels else 80  # about as many as the end will take
        self.schedule.blending = 8 * (weighed - start) + scorings * (self.budget.spent - weighed)
        members = (self.finished[name] for name in self._shares)
        self.schedule.refitting = sum(self.schedule.refit_seconds(m, self.data) for m in members)
        trial.loss = held.loss(held.outputs[trial.name], self.objective)
        trial.gain = 1 - self._loss / before if before > 0 else 0.0

    def _end_early(self, trial: SearchTrial, status: Status, note: str) -> None:
        """If the first trial runs out of time, the folds that it has done are all there are."""
        if status == Status.TIMEOUT and trial.fits and not self.finished:
            self.data = replace(self.data, splitter=self.data.splitter.first(len(trial.fits)))
            trial.out_of_fold = cross_fit(trial.candidate.recipe, self.data, done=trial.fits)
            trial.status = Status.OK
        else:
            trial.status, trial.note = status, note

    def _resort_to(self, candidate: Candidate) -> None:
        """A quick model on a few rows, whatever the clock says: there is always a model."""
        self.rows = _LAST_RESORT_ROWS if len(self.table.target) > _LAST_RESORT_ROWS else None
        self.data = replace(self.data, splitter=folds_of(self.table, self.seed, self.rows).first(1))
        self.trials = [each for each in self.trials if each.name != candidate.name]
        self.trials.append(
            trial := SearchTrial(candidate, elapsed=np.inf)
        )  # no time to fit it again
        try:
            trial.out_of_fold = found = cross_fit(candidate.recipe, self.data)
        except ValueError as error:
            trial.status, trial.note = Status.FAILED, str(error)
        else:
            trial.status, trial.fits = Status.OK, list(found.fits)


class _Hopeless(Exception):
    """The trial would not help the blend, so its other folds are not worth fitting."""
