"""An Optuna study that begins with the team's best settings, whatever its search space.

Optuna hands an enqueued value to the objective as it is, and fails if the distribution cannot hold
it. Only a sampler sees the distributions, so the settings go through one.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from optuna import Study
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.trial import FrozenTrial, TrialState

from autogrd.errors import InputError
from ranking.results.boosters import main_name

_ATTRIBUTE = "warm_start"  # of a trial: the settings that it is to come close to
_NO_VALUE = object()


def enqueue(study: Study, trials: Iterable[Mapping[str, Any]], library: str) -> None:
    """Settings that the study was given before are left out, so a script can run again."""
    if not isinstance(study, Study):
        raise InputError(f"Give an Optuna study first, not a {type(study).__name__}.")
    if not isinstance(study.sampler, WarmStartSampler):
        study.sampler = WarmStartSampler(study.sampler, library)
    given = [trial.user_attrs.get(_ATTRIBUTE) for trial in study.get_trials(deepcopy=False)]
    for params in trials:
        if params not in given:
            study.enqueue_trial({}, user_attrs={_ATTRIBUTE: dict(params)})


class WarmStartSampler(BaseSampler):
    """Gives an enqueued trial the nearest values in its space, and leaves the rest to `sampler`."""

    def __init__(self, sampler: BaseSampler, library: str) -> None:
        self.sampler, self.library, self._random = sampler, library, RandomSampler(seed=0)

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        if _ATTRIBUTE in trial.user_attrs:
            return {}
        return self.sampler.infer_relative_search_space(study, trial)

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        if _ATTRIBUTE in trial.user_attrs:
            return {}
        return self.sampler.sample_relative(study, trial, search_space)

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        if _ATTRIBUTE not in trial.user_attrs:
            return self.sampler.sample_independent(study, trial, param_name, param_distribution)
        wanted = {self._key(name): value for name, value in trial.user_attrs[_ATTRIBUTE].items()}
        value = _nearest(wanted.get(self._key(param_name), _NO_VALUE), param_distribution)
        if value is _NO_VALUE:
            return self._random.sample_independent(study, trial, param_name, param_distribution)
        return value

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        self.sampler.before_trial(study, trial)

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        self.sampler.after_trial(study, trial, state, values)

    def reseed_rng(self) -> None:
        self.sampler.reseed_rng()

    def _key(self, name: str) -> str:
        """`clf__min_data_in_leaf` is `min_child_samples`."""
        return main_name(self.library, name.rpartition("__")[2])


def _nearest(value: Any, distribution: Any) -> Any:
    if isinstance(distribution, CategoricalDistribution):
        choices: Sequence[Any] = distribution.choices
        same = (c for c in choices if (list(c) if isinstance(c, tuple) else c) == value)
        numbers = list(filter(_is_number, choices)) if _is_number(value) else []
        return next(same, min(numbers, key=lambda c: abs(c - value), default=_NO_VALUE))
    if not _is_number(value):
        return _NO_VALUE
    low, high, step = distribution.low, distribution.high, distribution.step
    # A negative limit, as in `max_depth=-1`, means that there is none.
    value = high if value == -1 and low > 0 else min(max(value, low), high)
    if step:
        value = min(low + round((value - low) / step) * step, high)
    return int(value) if isinstance(distribution, IntDistribution) else float(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
