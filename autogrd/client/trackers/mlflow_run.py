"""One MLflow run as a row of `search_runs()`, with what only its inputs and histories tell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from autogrd.client.trackers.history import LoggedValue, MetricHistory
from ranking.results.importers.autologging import (
    BOOSTER_MARKS,
    booster_metric,
    metric_call,
    split_named,
)
from ranking.results.importers.mlflow import FOLDS_OF, QUESTION_ON
from ranking.results.scores import ScoreDefinition, ScoredSplit, find_score, split_part
from ranking.vocabulary.metrics import Metric

_NAMELESS = "dataset"  # what MLflow calls a logged dataset that was given no name
_TAGS = ("mlflow.parentRunId", "mlflow.runName", "mlflow.note.content")


@dataclass(frozen=True)
class LoggedDataset:
    name: str
    digest: str
    context: ScoredSplit


@dataclass(frozen=True)
class MlflowRun:
    tracker: Any
    run: Any
    metrics: Sequence[Metric]
    answers: Mapping[str, str]  # from `checked_answers`
    value_column: str = ""  # a metric that the user picked, whatever its name

    def cells(self) -> dict[str, str]:
        info, data = self.run.info, self.run.data
        status = "deleted" if info.lifecycle_stage == "deleted" else info.status
        cells = {"run_id": info.run_id, "experiment_id": info.experiment_id, "status": status}
        for name in data.metrics:
            cells |= self._metric_cells(name, with_history=status == "FINISHED")
        cells |= {f"params.{name}": value for name, value in data.params.items()}
        tags = (name for name in data.tags if name in _TAGS or not name.startswith("mlflow."))
        cells |= {f"tags.{name}": data.tags[name] for name in tags}
        stated = [
            cells.pop(f"{kind}.{name}", "")
            for kind in ("params", "tags")
            for name in ("dataset", "dataset_name")
        ]
        table = next(filter(None, [*stated, *self._table_names()]), "")
        return cells | {"dataset": table, "url": self._url()}

    def _metric_cells(self, name: str, with_history: bool) -> dict[str, str]:
        column, latest = f"metrics.{name}", repr(self.run.data.metrics[name])
        rows, _, metric = name.rpartition("-")
        if rows in self._evaluation_sets:
            label = self._evaluation_sets[rows]
            return {f"metrics.{label}-{metric}": latest} if label else {}
        if not (with_history and (history := self._history(name))):
            return {column: latest}
        if history.is_training:
            return {f"metrics.training_{name}": latest}
        answer = self.answers.get(name) or history.evident_answer() or self.answers.get("")
        if answer is None:
            return {column: latest, QUESTION_ON + column: history.question}
        value, folds = history.score(answer)
        return {column: repr(value), FOLDS_OF + column: str(folds or "")}

    def _history(self, name: str) -> MetricHistory | None:
        """None if it is no score, or if autologging wrote it: then the latest value is right."""
        score = find_score(name, self.metrics)
        is_autologged = (self._is_booster or "estimator_class" in self.run.data.tags) and (
            metric_call(name).split != ScoredSplit.UNNAMED
            or name.startswith("mean_test_")
            or (self._is_booster and booster_metric(name))
        )
        is_bare = split_part(name)[0] in ("score", "value")
        is_score = score or is_bare or self.value_column.removeprefix("metrics.") == name
        if is_autologged or not is_score or split_part(name)[1] == ScoredSplit.TRAINING:
            return None
        logged = [
            LoggedValue(each.value, each.step, each.timestamp, self._split_of(each))
            for each in self.tracker.get_metric_history(self.run.info.run_id, name)
        ]
        return (
            MetricHistory.of(name, logged, self.run, _higher_is_better(score)) if logged else None
        )

    def _split_of(self, logged: Any) -> ScoredSplit:
        """By the dataset that a value was logged for, unless the metric's name states its split."""
        if split_part(logged.key)[1] != ScoredSplit.UNNAMED:
            return ScoredSplit.UNNAMED
        # A database keeps a value's dataset only with the model that it was logged for.
        with_models = self._model_metrics if self._datasets else ()
        twins = (each for each in with_models if _is_same_value(each, logged))
        known = next((m for m in (logged, *twins) if getattr(m, "dataset_digest", None)), None)
        if known is None:
            return ScoredSplit.UNNAMED
        if (named := split_part(known.dataset_name)[1]) != ScoredSplit.UNNAMED:
            return named
        contexts = {each.context for each in self._datasets if each.digest == known.dataset_digest}
        # A run's only dataset is the whole table, which it may have cross-validated.
        is_whole = len({each.digest for each in self._datasets}) == 1
        return ScoredSplit.UNNAMED if is_whole else max(contexts, default=ScoredSplit.UNNAMED)

    @cached_property
    def _model_metrics(self) -> list[Any]:
        """MLflow 2 has no logged models. A search of runs omits their input models."""
        run = self.tracker.get_run(self.run.info.run_id)
        used = [
            *getattr(getattr(run, "outputs", None), "model_outputs", ()),
            *getattr(run.inputs, "model_inputs", ()),
        ]
        if not used:
            return []
        wanted = ", ".join(sorted({repr(each.model_id) for each in used}))
        models = self.tracker.search_logged_models(
            [run.info.experiment_id], f"model_id IN ({wanted})"
        )
        return [metric for model in models for metric in model.metrics or ()]

    @cached_property
    def _datasets(self) -> list[LoggedDataset]:
        inputs = self.run.inputs.dataset_inputs if self.run.inputs else ()
        return [
            LoggedDataset(used.dataset.name, used.dataset.digest, _context(used)) for used in inputs
        ]

    @property
    def _is_booster(self) -> bool:
        params = self.run.data.params
        return "num_boost_round" in params and bool(BOOSTER_MARKS.keys() & params.keys())

    @cached_property
    def _evaluation_sets(self) -> dict[str, str]:
        """What to call each of a booster's sets. Its digest tells the training set, by any name.

        Of sets that have no telling name the last is kept, as it is for early stopping.
        """
        training = {each.digest for each in self._datasets if each.context == ScoredSplit.TRAINING}
        labels, unnamed = {}, []
        for each in self._datasets if self._is_booster else ():
            if each.name == _NAMELESS or each.context == ScoredSplit.TRAINING:
                continue
            if each.digest in training:
                labels[each.name] = "train"
            elif split_named(each.name) == ScoredSplit.UNNAMED or each.name[-1].isdigit():
                unnamed.append(each.name)
            else:
                labels[each.name] = each.name
        if unnamed:
            last = max(unnamed, key=lambda name: (split_part(name)[1] == ScoredSplit.TEST, name))
            is_test = "test" in last.lower()
            labels |= dict.fromkeys(unnamed, "") | {last: "holdout" if is_test else "evaluation"}
        return labels

    def _table_names(self) -> Iterator[str]:
        """Logged datasets, the training set first, apart from those that name only a split."""
        for each in sorted(self._datasets, key=lambda each: each.context != ScoredSplit.TRAINING):
            is_split = split_named(each.name) != ScoredSplit.UNNAMED
            if not (is_split or each.name in (_NAMELESS, *self._evaluation_sets)):
                yield each.name

    def _url(self) -> str:
        address, info = urlsplit(self.tracker.tracking_uri), self.run.info
        if address.scheme not in ("http", "https"):
            return ""
        host = address.netloc.rpartition("@")[2]  # without a password
        page = f"#/experiments/{info.experiment_id}/runs/{info.run_id}"
        return f"{address.scheme}://{host}{address.path.rstrip('/')}/{page}"


def _context(used: Any) -> ScoredSplit:
    stated = (tag.value for tag in used.tags if tag.key == "mlflow.data.context")
    return split_part(next(stated, ""))[1]


def _is_same_value(one: Any, other: Any) -> bool:
    return (one.key, one.value, one.step) == (other.key, other.value, other.step)


def _higher_is_better(score: ScoreDefinition | None) -> bool:
    """A bare `score` is scikit-learn's, which is always maximised."""
    return score is None or score.metric.higher_is_better != (score.negated != score.complement)
