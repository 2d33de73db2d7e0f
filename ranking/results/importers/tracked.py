"""What the runs of experiment trackers share: each has an id, and logs what it pleases."""

import re
from functools import cached_property
from itertools import takewhile

from ranking.results.importers.layout import USUAL, ParsedRun, ResultsFormat, ScoreColumn
from ranking.results.importers.sheet import SheetRow
from ranking.vocabulary.algorithms import recognise
from ranking.vocabulary.metrics import metric_key
from ranking.vocabulary.tasks import Task
from ranking.vocabulary.words import listed

_LIKE_A_METRIC = re.compile(
    r"(^|_)(train|training|test|val|score|f1|precision|recall|mape)(_|$)"
    r"|^(_.*|(best_)?(epoch|step)|iter|n_resources|(mean|std)_fit_time)$"
)
_NO_RESULT = re.compile("train|_time$|std_test|rank_test|best_cv_score|(best|stopped)_iteration")
# In the order in which they are trusted. The last are also parameters of k-NN and of ensembles.
_NAMING = "estimator_name estimator_class model model_name model_type classifier regressor learner"
_PERHAPS_NAMING = "algorithm algorithm_name algo method architecture estimator"


class TrackedRuns(ResultsFormat):
    usual = {name: keys for name, keys in USUAL.items() if name != "algorithm"} | {
        "metric": "",
        "params": "",
        "fold": "fold",
        "tags": "",
    }
    has_global_ids = True
    own_columns = re.compile("")  # those of the tool's that hold neither a parameter nor a score
    run_names = "name"

    def find(self, key: str) -> str:
        return next(iter(self._logged_as(key)), "")

    def _logged_as(self, key: str) -> list[str]:
        """Runs have no field for a dataset or a model, so people log them as parameters or tags."""
        names = (self.sheet.keys.get(prefix + key) for prefix in ("", "params_", "tags_"))
        return list(filter(None, names))

    def find_scores(self) -> list[ScoreColumn]:
        if naming := self._naming[0] or self._naming[1]:
            self.columns.setdefault("algorithm", naming[0])
        logged = [name for name in self.others if not name.startswith("tags.")]
        scores = self.metric_columns(logged, fallbacks=True)
        bare = self.bare_scores(has_named=bool(scores))
        unknown = [
            name
            for name in logged
            if name.startswith("metrics.") and not _NO_RESULT.search(name)
            if name not in bare and not self.score_named(name)
        ]
        if unknown:
            self.warnings.append(f"Left out {listed(unknown)}: register a metric to import it.")
        return [*scores, *map(ScoreColumn, bare)]

    def bare_scores(self, has_named: bool) -> list[str]:
        """The columns of scores that do not name their metric."""
        return [self.columns["value"]] if "value" in self.columns and not has_named else []

    @cached_property
    def parameters(self) -> dict[str, str]:
        if marked := {n: n.removeprefix("params.") for n in self.sheet.names if n[:7] == "params."}:
            fields = {name for field, name in self.columns.items() if field != "algorithm"}
            return {column: name for column, name in marked.items() if column not in fields}
        # A page exports parameters, then metrics, then tags, and marks none as such.
        value = self.columns.get("value")
        before = takewhile(lambda n: n != value and not self.score_named(n), self.sheet.names)
        fields = {name for field, name in self.columns.items() if field != "algorithm"}
        return {
            name: name
            for name in before
            if name not in fields | self.sheet.unnamed
            and not self.own_columns.fullmatch(metric_key(name))
            and not _LIKE_A_METRIC.search(metric_key(name))
        }

    def read(self, row: SheetRow) -> ParsedRun:
        run = super().read(row)
        column = (
            self.columns["algorithm"] if "algorithm" in self.options.columns else self._name(row)
        )
        run.fields["algorithm"] = row[column]
        run.params.pop(self.parameters.get(column, ""), None)
        return run

    def _name(self, row: SheetRow) -> str:
        """The column that names this run's algorithm."""
        sure, perhaps = self._naming
        known = (n for n in perhaps if any(recognise(row[n], task) for task in Task))
        # With nothing else to go by, a parameter called `algorithm` names one of the team's own.
        own = [] if self.options.algorithm else [self.find("algorithm"), self.find("algo")]
        return next((name for name in (*sure, *known, *own) if name in row), "")

    @cached_property
    def _naming(self) -> tuple[list[str], list[str]]:
        sure, perhaps = (
            [n for key in keys.split() for n in self._logged_as(key) if n in self.sheet.filled]
            for keys in (_NAMING, f"{_PERHAPS_NAMING} {self.run_names}")
        )
        return sure, perhaps
