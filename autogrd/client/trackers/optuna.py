"""An Optuna study's trials as results."""

import json
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from autogrd.client.datasets import DatasetReference
from autogrd.client.replies import ImportReceipt
from autogrd.client.scores import protocol_name
from autogrd.client.sender import ResultSender
from autogrd.client.trackers.runs import read_runs
from autogrd.errors import ClientError, InputError
from autogrd.extras import load
from ranking.results.importers import ImportOptions
from ranking.results.scores import ScoreDefinition, find_score
from ranking.vocabulary.metrics import Metric, with_common

_FOLDS = ("folds", "fold_scores", "scores")  # the attributes of a trial that may hold them
_log = logging.getLogger("autogrd")


def open_study(name: str, storage: str) -> Any:
    optuna = load("optuna")
    try:
        return optuna.load_study(study_name=name, storage=storage)
    except KeyError:
        names = ", ".join(optuna.get_all_study_names(storage)) or "none"
        raise InputError(f"The storage has no study {name!r}. It has: {names}.") from None
    except Exception as error:  # each database's driver has errors of its own
        raise InputError(
            f"The storage cannot be opened ({type(error).__name__}). Give its address, such as "
            "sqlite:///optuna.db."
        ) from None


@dataclass(frozen=True)
class StudyImport:
    contributions: ResultSender
    dataset: DatasetReference
    algorithm: str | None  # None: a trial's attribute or parameter names it
    metric: str | Sequence[str | None] | None  # one for each objective
    protocol: Any = None
    family: str | None = None

    def send(
        self, study: Any, trials: Iterable[Any] | None = None, dry_run: bool = False
    ) -> ImportReceipt:
        if not isinstance(study, load("optuna").Study):
            raise InputError(f"Give an Optuna study, not a {type(study).__name__}.")
        trials = study.get_trials(deepcopy=False) if trials is None else list(trials)
        names = self._objectives(study, trials)
        options = ImportOptions(
            dataset=self._stored["name"],
            algorithm=self.algorithm,
            family=self.family,
            protocol=protocol_name(self.protocol or ""),
        )
        name = f"Optuna study {study.study_name}"
        rows = (dict(_cells(trial, names)) for trial in trials)
        read = read_runs(rows, options, self._metrics, name)
        return self.contributions.import_runs(name, read, self._stored, dry_run)

    def callback(self) -> Callable[[Any, Any], None]:
        """Sends each trial as it ends. If the server is away, they wait and the study goes on."""
        load("optuna")
        self._stored  # noqa: B018  (a wrong dataset shows now, not after the first trial)
        waiting, lock = list[Any](), threading.Lock()

        def send(study: Any, trial: Any) -> None:
            with lock:
                waiting.append(trial)
                try:
                    self.send(study, waiting)
                except InputError:
                    raise
                except ClientError as error:
                    _log.warning("Trial %d is not stored yet. %s", trial.number, error)
                else:
                    waiting.clear()

        return send

    @cached_property
    def _stored(self) -> dict[str, Any]:
        return self.contributions.datasets.fetch(self.dataset)

    @cached_property
    def _metrics(self) -> list[Metric]:
        return self.contributions.metrics()

    def _objectives(self, study: Any, trials: Sequence[Any]) -> dict[int, str]:
        """By an objective's place, the name of its score as the study holds it."""
        given = [self.metric] if isinstance(self.metric, str) else self.metric or study.metric_names
        if not given or len(given) != len(study.directions):
            raise InputError(
                f"Give `metric`: a name for each of the study's {len(study.directions)} "
                "objectives, in order, or None for one to leave out."
            )
        names = {}
        for place, (name, direction) in enumerate(zip(given, study.directions, strict=True)):
            if name is not None:
                if (score := find_score(name, with_common(self._metrics))) is None:
                    raise InputError(f"{name!r} is not a known metric. Correct it, or register it.")
                values = [t.values[place] for t in trials if t.state.name == "COMPLETE"]
                names[place] = _as_held(name, score, direction.name == "MAXIMIZE", values)
        return names


def _as_held(name: str, score: ScoreDefinition, maximised: bool, values: Sequence[float]) -> str:
    """A study that goes against its metric holds it negated, or as 1 − the score."""
    metric, is_turned = score.metric, score.negated != score.complement
    if maximised == (metric.higher_is_better != is_turned) or not values:
        return name
    is_negative = min(values) < 0 and max(values) <= 0
    if not is_turned and is_negative and (metric.minimum == 0 or not metric.higher_is_better):
        return f"neg_{name}"
    ways = [f"neg_{metric.name}", *([f"1-{metric.name}"] if metric.maximum == 1 else [])]
    raise InputError(
        f"The study {'maximises' if maximised else 'minimises'} its objective, which then cannot "
        f"be {name}. Say what it returns, such as {' or '.join(map(repr, ways))}."
    )


def _cells(trial: Any, objectives: dict[int, str]) -> Iterator[tuple[str, str]]:
    """As `trials_dataframe` has them."""
    yield from {"number": str(trial.number), "state": trial.state.name}.items()
    yield "datetime_start", str(trial.datetime_start or "")
    for place, name in objectives.items():
        yield f"value_{name}", repr(float(trial.values[place])) if trial.values else "nan"
    for name, value in trial.params.items():
        # Quoted, so that the choice "1" does not come back as a number.
        yield f"params_{name}", json.dumps(value, default=str)
    attributes = trial.user_attrs
    for name in ("algorithm", "url"):
        yield f"user_attrs_{name}", str(attributes.get(name, ""))
    folds = next((attributes[name] for name in _FOLDS if name in attributes), None)
    if folds is None:  # as OptunaSearchCV keeps them
        folds = [
            attributes[n]
            for i in range(len(attributes))
            if (n := f"split{i}_test_score") in attributes
        ]
    if hasattr(folds, "__iter__"):
        yield "user_attrs_folds", f"[{', '.join(map(str, folds))}]"
