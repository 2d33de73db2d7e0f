"""MLflow's runs: the CSV of its page, or `search_runs()`, with what autologging puts in them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from ranking.results.importers import autologging
from ranking.results.importers.autologging import OWN_SCORE, booster_metric, metric_call
from ranking.results.importers.cells import is_blank, read_literal
from ranking.results.importers.layout import ParsedRun, ScoreColumn, Skip
from ranking.results.importers.scikit_learn import EARLY_ROUND, round_of, sampled_rows
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.results.importers.tracked import TrackedRuns
from ranking.results.scikit_learn import default_scorer
from ranking.results.scores import ScoreDefinition, ScoredSplit

EXPERIMENT_PROTOCOL = "mlflow-"  # with its id, for an experiment that is read from its server
# Before a score's column, these name the columns in which the client says what its history showed.
FOLDS_OF, QUESTION_ON = "folds of ", "question on "
_SCALED_VARIABLE = re.compile(r"(?i)_x_?[a-z]+_(sc|scaled|std|norm|normali[sz]ed)\b")
_GRIDS = ("param_grid", "param_distributions")
_OWN_METRICS = ("mean_test_score", "mean_fit_time", "iter", "n_resources", "best_iteration")


class Mlflow(TrackedRuns):
    title = "MLflow runs"
    usual = {
        **TrackedRuns.usual,
        "value": "mean_test_score value score",
        "note": "mlflow_note_content",
        "url": "url run_url",  # `link` is a parameter of generalised linear models
    }
    own_columns = re.compile(
        r"(start|end)_time|duration|source_.*|user|(run_)?name|version|created|models|description"
        r"|experiment_.*|artifact_uri|(tags|metrics|mlflow)_.*|estimator_(name|class)"
        r"|(best|stopped)_iteration|keep_training_booster"
    )
    run_names = "name run_name mlflow_runname"
    maximises = True

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        marks = {"source_type", "artifact_uri", "experiment_id", "start_time"}
        return "run_id" in sheet.keys and bool(marks & sheet.keys.keys())

    def find(self, key: str) -> str:
        as_metric = self.sheet.keys.get(f"metrics_{key}", "") if key in _OWN_METRICS else ""
        return super().find(key) or as_metric

    def score_named(self, name: str) -> ScoreDefinition | None:
        function, part, _ = metric_call(name)
        if name in self._booster_columns:
            rows, function = self._booster_columns[name]
            part = autologging.split_named(rows)
        score = super().score_named(function)
        part = ScoredSplit.CROSS_VALIDATION if "mean_test_" in name else part
        return score and (replace(score, part=part) if part != ScoredSplit.UNNAMED else score)

    def together(self, first: str, second: str) -> bool:
        """A booster names its training scores, so a bare name beside its sets is no such score."""
        return second not in self._booster_columns and super().together(first, second)

    def metric_columns(self, names: Iterable[str], fallbacks: bool = False) -> list[ScoreColumn]:
        """Of two calls of one function on the same split, the first counts."""
        return super().metric_columns(sorted(names, key=lambda n: metric_call(n).number), fallbacks)

    def find_scores(self) -> list[ScoreColumn]:
        self.names_scorers = any("mean_test_" in name for name in self.sheet.names)
        scores = super().find_scores()
        if self._booster_marks:
            self.columns.setdefault("algorithm", next(iter(self._booster_marks)))
        asked = self.row_score(self.options.metric or "")
        if asked and any(name.startswith(QUESTION_ON) for name in self.sheet.names):
            # Other metrics' results must not hide that the wanted one awaits an answer.
            return [c for c in scores if not c.score or c.score.metric == asked.metric] or scores
        return scores

    def bare_scores(self, has_named: bool) -> list[str]:
        unwanted = (ScoredSplit.UNNAMED, ScoredSplit.TRAINING)
        calls = {name: metric_call(name) for name in self.others}
        own = [n for n, c in calls.items() if OWN_SCORE.fullmatch(c.function)]
        own = sorted((n for n in own if calls[n].split not in unwanted), key=lambda n: calls[n][1:])
        return [*super().bare_scores(has_named and self._has_plain_value), *own]

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        if row[self.find("estimator_name")].endswith("SearchCV") or self._is_parent(row):
            raise Skip("whose child runs hold the scores")
        if (parent := self._by_id.get(row[self._parent_column])) is not None:
            self._inherit(run, parent)
        if resources := row[self.find("n_resources")]:
            if round_of(row[self.find("iter")]) < self._last_rounds[row[self._parent_column]]:
                raise Skip(EARLY_ROUND)
            run.rows = sampled_rows(resources, run)
        was_scaled = any(_SCALED_VARIABLE.search(column) for column in row)
        run.raw_columns = self.find("estimator_class") in row and not was_scaled
        grid = "".join(parent[self.find(key)] for key in _GRIDS) if parent else ""
        name, run.params, scored_as = autologging.learner(run.fields["algorithm"], run.params, grid)
        run.fields["algorithm"] = name
        if library := self._booster(row):
            self._read_booster(run, library)
            called = (OWN_SCORE.fullmatch(metric_call(column).function) for column in row)
            scored_as = next((found[1] for found in called if found), "")
        scorer = default_scorer(scored_as)
        if any("mean_test_" in column or "rank_test_" in column for column in row):
            # Without its parent, a candidate does not say what the search was scored by.
            if (scoring := parent[self.find("scoring")] if parent else "") != "None":
                scorer = scoring if scoring.isidentifier() else None
            if all(is_blank(cell) for column, cell in row.items() if "mean_test_" in column):
                run.fields["status"] = "failed"
        if "value" not in self.options.columns and not self._has_plain_value:
            run.fields["metric"] = scorer or ""
        run.folds, run.questions = _cells_after(FOLDS_OF, row), _cells_after(QUESTION_ON, row)
        return run

    def _booster(self, row: SheetRow) -> str | None:
        """The library whose `train` was autologged, unless scikit-learn's estimator was."""
        if self.find("estimator_class") in row:
            return None
        marks = self._booster_marks
        return next((marks[column] for column in marks if not is_blank(row[column])), None)

    def _read_booster(self, run: ParsedRun, library: str) -> None:
        best = _number(run.row[self.find("best_iteration")])
        # These two are not among a run's parameters, since they are also read as its fields.
        fields = {key: run.row[self.find(key)] for key in ("seed", "keep_training_booster")}
        logged = run.params | {k: read_literal(v) for k, v in fields.items() if not is_blank(v)}
        run.params, run.raw_columns = autologging.booster_params(library, logged, best), True
        if "algorithm" not in self.options.columns:
            run.fields["algorithm"] = library
        rejected = self._flattering_sets(run.row)
        kept = (c for c in run.row if self._booster_columns.get(c, ("",))[0] not in rejected)
        run.row = SheetRow(run.row.line, {column: run.row[column] for column in kept})

    def _flattering_sets(self, row: SheetRow) -> set[str]:
        """`validation_0` may be the training set, so of such numbered sets the worst counts."""
        gains: dict[str, dict[str, float]] = defaultdict(dict)
        for column, (rows, metric) in self._booster_columns.items():
            score, value = self.score_named(column), _number(row[column])
            if score and rows[-1].isdigit() and value is not None:
                sign = 1 if score.metric.higher_is_better else -1
                gains[metric][rows] = sign * score.restore(value)
        by_set = gains[max(gains, key=lambda metric: len(gains[metric]), default="")]
        warning = "Of a run's numbered evaluation sets the worst is read: one may be for training."
        if len(by_set) > 1 and warning not in self.warnings:
            self.warnings.append(warning)
        return set(sorted(by_set, key=by_set.__getitem__)[1:])

    @cached_property
    def _booster_marks(self) -> dict[str, str]:
        """By column, the library that logs it."""
        marks = autologging.BOOSTER_MARKS if self.find("num_boost_round") else {}
        return {column: marks[key] for key in marks if (column := self.find(key))}

    @cached_property
    def _booster_columns(self) -> dict[str, tuple[str, str]]:
        names = self.sheet.names if self._booster_marks else ()
        return {name: found for name in names if (found := booster_metric(name))}

    def _inherit(self, run: ParsedRun, parent: SheetRow) -> None:
        """The folds of one model often leave it to their parent to name it."""
        above = self.read(parent)
        run.fields["dataset"] = run.fields.get("dataset") or above.fields.get("dataset", "")
        if not run.fields["algorithm"]:
            run.fields["algorithm"] = above.fields["algorithm"]
            run.params = above.params | run.params

    @cached_property
    def _has_plain_value(self) -> bool:
        return not self.columns.get("value", "mean_test_score").endswith("mean_test_score")

    def _is_parent(self, row: SheetRow) -> bool:
        return row[self.columns.get("key", "")] in self._scored_parents

    @cached_property
    def _parent_column(self) -> str:
        return self.find("mlflow_parentrunid")

    @cached_property
    def _by_id(self) -> dict[str, SheetRow]:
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


def _number(cell: str) -> float | None:
    value = read_literal(cell.replace(",", "."))
    return value if isinstance(value, int | float) else None


def _cells_after(prefix: str, row: SheetRow) -> dict[str, str]:
    return {name.removeprefix(prefix): row[name] for name in row if name.startswith(prefix)}
