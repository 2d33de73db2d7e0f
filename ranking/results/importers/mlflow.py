"""MLflow's runs: the CSV of its page, or `search_runs()`, with what autologging puts in them."""

import json
import re
from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from typing import Any

from ranking.results.importers.cells import is_blank
from ranking.results.importers.layout import Run, ScoreColumn, Skip
from ranking.results.importers.scikit_learn import EARLY_ROUND, round_of, sampled_rows
from ranking.results.importers.sheet import Row, Sheet
from ranking.results.importers.tracked import TrackedRuns
from ranking.results.scikit_learn import WRAPPERS, default_scorer, essential, pipeline_label
from ranking.results.scores import Score, ScoredSplit, split_part
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.tasks import Task

EXPERIMENT_PROTOCOL = "mlflow-"  # with its id, for an experiment that is read from its server
# A metric that is called after `fit` is logged as FUNCTION_VARIABLE, and `score` as CLASS_score_….
_ROWS, _PART = "(?:x|df|data|features)", "(?:test|holdout|validation|valid|val|eval|dev|train)"
_AFTER_TRAINING = re.compile(rf"(?i)(.+?)_(?:{_ROWS}_?({_PART})|({_PART})_?{_ROWS})(?:_\w+)?")
_OWN_SCORE = re.compile(r"(?:metrics\.)?[A-Z]\w+_score")
_CLASS = re.compile(r"([A-Z]\w*)\(")


class Mlflow(TrackedRuns):
    title = "MLflow runs"
    usual = {
        **TrackedRuns.usual,
        "value": "mean_test_score value score",
        "note": "mlflow_note_content",
    }
    own_columns = re.compile(
        r"(start|end)_time|duration|source_.*|user|(run_)?name|version|created|models|description"
        r"|experiment_.*|artifact_uri|(tags|metrics|mlflow)_.*|estimator_(name|class)"
    )
    run_names = "name run_name mlflow_runname"
    maximises = True

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        marks = {"source_type", "artifact_uri", "experiment_id", "start_time"}
        return "run_id" in sheet.keys and bool(marks & sheet.keys.keys())

    def find(self, key: str) -> str:
        is_metric = key in ("mean_test_score", "mean_fit_time", "iter", "n_resources")
        return super().find(key) or (self.sheet.keys.get(f"metrics_{key}", "") if is_metric else "")

    def score_named(self, name: str) -> Score | None:
        function, part = _called(name)
        score = super().score_named(function)
        part = ScoredSplit.CROSS_VALIDATION if "mean_test_" in name else part
        return score and (replace(score, part=part) if part != ScoredSplit.UNNAMED else score)

    def find_scores(self) -> list[ScoreColumn]:
        self.names_scorers = any("mean_test_" in name for name in self.sheet.names)
        return super().find_scores()

    def bare_scores(self, has_named: bool) -> list[str]:
        calls = sorted(
            (part, n)
            for n in self.others
            for call, part in [_called(n)]
            if _OWN_SCORE.fullmatch(call)
        )
        own = [
            name for part, name in calls if part not in (ScoredSplit.UNNAMED, ScoredSplit.TRAINING)
        ]
        return [*super().bare_scores(has_named and self._has_plain_value), *own]

    def run(self, row: Row) -> Run:
        run = super().run(row)
        if row[self.find("estimator_name")].endswith("SearchCV") or self._is_parent(row):
            raise Skip("whose child runs hold the scores")
        if (parent := self._by_id.get(row[self._parent_column])) is not None:
            self._inherit(run, parent)
        if resources := row[self.find("n_resources")]:
            if round_of(row[self.find("iter")]) < self._last_rounds[row[self._parent_column]]:
                raise Skip(EARLY_ROUND)
            run.rows = sampled_rows(resources, run)
        name, run.params, scored_as = _learner(run.fields["algorithm"], run.params)
        run.fields["algorithm"] = name
        scorer = default_scorer(scored_as)
        if any("mean_test_" in column or "rank_test_" in column for column in row):
            # Without its parent, a candidate does not say what the search was scored by.
            if (scoring := parent[self.find("scoring")] if parent else "") != "None":
                scorer = scoring if scoring.isidentifier() else None
            if all(is_blank(cell) for column, cell in row.items() if "mean_test_" in column):
                run.fields["status"] = "failed"
        if "value" not in self.options.columns and not self._has_plain_value:
            run.fields["metric"] = scorer or ""
        return run

    def _inherit(self, run: Run, parent: Row) -> None:
        """The folds of one model often leave it to their parent to name it."""
        above = self.read(parent)
        run.fields["dataset"] = run.fields.get("dataset") or above.fields.get("dataset", "")
        if not run.fields["algorithm"]:
            run.fields["algorithm"] = above.fields["algorithm"]
            run.params = above.params | run.params

    @cached_property
    def _has_plain_value(self) -> bool:
        return not self.columns.get("value", "mean_test_score").endswith("mean_test_score")

    def _is_parent(self, row: Row) -> bool:
        return row[self.columns.get("key", "")] in self._scored_parents

    @cached_property
    def _parent_column(self) -> str:
        return self.find("mlflow_parentrunid")

    @cached_property
    def _by_id(self) -> dict[str, Row]:
        column = self.columns.get("key", "")
        return {row[column]: row for row in self.sheet.rows if column in row}

    @cached_property
    def _scored_parents(self) -> set[str]:
        scored = (row for row in self.sheet.rows if any(c.name in row for c in self.scores))
        return {row[self._parent_column] for row in scored} - {""}

    @cached_property
    def _last_rounds(self) -> dict[str, float]:
        last: dict[str, float] = defaultdict(float)
        for row in self.sheet.rows:
            parent = row[self._parent_column]
            last[parent] = max(last[parent], round_of(row[self.find("iter")]))
        return last


def _called(name: str) -> tuple[str, ScoredSplit]:
    """The function that logged a metric, and the part that its variable's name suggests."""
    found = _AFTER_TRAINING.fullmatch(name[:200])
    return (found[1], split_part(found[2] or found[3])[1]) if found else (name, ScoredSplit.UNNAMED)


def _learner(name: str, params: dict[str, Any]) -> tuple[str, dict[str, Any], str]:
    """The class that learns, its own parameters, and the class whose `score` a pipeline calls.

    Autologging gives a pipeline's parameters flat, as `ridge` and `ridge__alpha`.
    """
    steps, around, scored_as = list[str](), list[dict[str, Any]](), ""
    while True:
        outer = name.rpartition(".")[2] if "(" not in name else name
        inner = _last_step(params) if outer == "Pipeline" else WRAPPERS.get(outer, "")
        scored_as = scored_as or ("" if outer == "Pipeline" else outer)
        if not (found := _CLASS.match(str(params.get(inner, "")))):
            break
        own = {k: v for k, v in params.items() if k.partition("__")[0] not in (inner, "steps")}
        classes = (_CLASS.match(str(v)) for k, v in sorted(own.items()) if "__" not in k)
        steps += [step[1] for step in classes if step] if outer == "Pipeline" else [outer]
        around.append(essential(own))
        name, prefix = found[1], f"{inner}__"
        params = {k.removeprefix(prefix): v for k, v in params.items() if k.startswith(prefix)}
    if steps:
        settings = re.sub(r" at 0x\w+", "", json.dumps(around, sort_keys=True))
        params["pipeline"] = pipeline_label(steps, settings)
    return name, params, scored_as


def _last_step(params: dict[str, Any]) -> str:
    """`steps` may be cut short, and is stale in a search over steps, so a learner is looked for."""
    names = [name for name in re.findall(r"\('(\w+)',", str(params.get("steps"))) if name in params]
    if str(params.get("steps")).endswith(")]") and names:
        return names[-1]
    classes = {name: _CLASS.match(str(params[name])) for name in params if "__" not in name}
    known = (
        n for n, found in classes.items() if found and any(recognise(found[1], t) for t in Task)
    )
    return next(known, "")
