"""What scikit-learn's searches and `cross_validate` return, saved as a frame."""

import re
from dataclasses import replace
from functools import cached_property

from ranking.results.importers.layout import (
    ParsedRun,
    ResultsFormat,
    ScoreColumn,
    Skip,
    names_algorithms,
)
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.vocabulary.algorithms import split_call
from ranking.vocabulary.words import listed

EARLY_ROUND = "from a halving search's earlier rounds"


class _Scorers(ResultsFormat):
    maximises = names_scorers = blank_fails = True
    prefix = ""  # of a column of held-out scores

    def find_scores(self) -> list[ScoreColumn]:
        named = [name for key, name in self.sheet.keys.items() if key.startswith(self.prefix)]
        value = self.columns.get("value")
        if unknown := [name for name in named if name != value and not self.score_named(name)]:
            self.warnings.append(f"Left out {listed(unknown)}: register a metric to import it.")
        scores = self.metric_columns(name for name in self.others if name in named)
        return scores or ([ScoreColumn(value)] if value else [])


class SearchResults(_Scorers):
    title = "scikit-learn cv_results_"
    prefix = "mean_test_"

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        has = ("mean_test_", "params?($|_)|rank_test_")
        return all(any(re.match(pattern, key) for key in sheet.keys) for pattern in has)

    def find_scores(self) -> list[ScoreColumn]:
        if "algorithm" not in self.columns and (swapped := self._swapped_step()):
            self.columns["algorithm"] = swapped
            self.parameters[swapped] = swapped.removeprefix("param_")
        return [replace(column, folds=self._folds(column)) for column in super().find_scores()]

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        if "n_resources" in row:
            if round_of(row["iter"]) < self._last_round:
                raise Skip(EARLY_ROUND)
            run.rows = sampled_rows(row["n_resources"], run)
        return run

    @cached_property
    def _last_round(self) -> float:
        return max(map(round_of, self.sheet.column("iter")))

    def _folds(self, column: ScoreColumn) -> tuple[str, ...]:
        pattern = re.compile(r"split(\d+)" + re.escape(column.name[len("mean") :]))
        found = filter(None, map(pattern.fullmatch, self.sheet.names))
        return tuple(match[0] for match in sorted(found, key=lambda match: int(match[1])))

    def _swapped_step(self) -> str | None:
        """A search over a pipeline's last step, and not over an ensemble's members."""
        for name in self.parameters:
            steps = set(self.sheet.column(name))
            is_step = not name.endswith("estimator") and all(split_call(s)[0] != s for s in steps)
            if is_step and names_algorithms(steps):
                return name
        return None


class CrossValidateResults(_Scorers):
    """A row is a fold."""

    title = "scikit-learn cross_validate"
    prefix = "test_"

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        timed = {"fit_time", "score_time"} <= sheet.keys.keys()
        return timed and any(key.startswith(cls.prefix) for key in sheet.keys)

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        run.fields.setdefault("fold", str(row.line))
        return run

    def find_scores(self) -> list[ScoreColumn]:
        if self.sheet.names[0] in self.sheet.unnamed:
            labels = self.sheet.column(self.sheet.names[0])
            field = "fold" if any(map(str.isdigit, labels[0])) else "algorithm"
            self.columns.setdefault(field, self.sheet.names[0])
        return super().find_scores()


def round_of(cell: str) -> float:
    return float(cell) if re.fullmatch(r"[0-9]{1,9}(\.0)?", cell) else 0


def sampled_rows(resources: str, run: ParsedRun) -> int | None:
    """A halving search's resource is rows, unless it is one of the parameters."""
    count = int(round_of(resources))
    return count if count and count not in run.params.values() else None
