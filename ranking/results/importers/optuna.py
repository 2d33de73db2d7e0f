"""An Optuna study, as `trials_dataframe()` lays it out."""

import re
from collections.abc import Mapping
from typing import Any

from ranking.results.importers.layout import USUAL, ParsedRun, ResultsFormat, ScoreColumn
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.results.result import canonical_params
from ranking.results.scores import ScoreDefinition, find_score

_VALUE = re.compile(r"values?_(.+)")
_CLOCK = re.compile(r"[ T]\d\d?:(\d\d):(\d\d)(?:[.,](\d{1,6}))?")


class Optuna(ResultsFormat):
    title = "Optuna trials"
    usual = {
        "dataset": f"{USUAL['dataset']} user_attrs_dataset",
        "algorithm": "user_attrs_algorithm algorithm params_classifier params_regressor",
        "value": "value",
        "status": "state",
        "folds": "user_attrs_folds user_attrs_fold_scores user_attrs_scores",
        "url": "user_attrs_url",
    }
    maximises = names_scorers = has_global_ids = True

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        has_value = "value" in sheet.keys or any(map(_VALUE.fullmatch, sheet.keys))
        return has_value and {"number", "state"} <= sheet.keys.keys()

    def score_named(self, name: str) -> ScoreDefinition | None:
        """A study's objectives can be given names."""
        return find_score(found[1], self.metrics) if (found := _VALUE.fullmatch(name)) else None

    def find_scores(self) -> list[ScoreColumn]:
        self.has_global_ids = "datetime_start" in self.sheet.filled
        if self.options.algorithm and self.columns.get("algorithm", "").startswith("params_"):
            del self.columns["algorithm"]
        return super().find_scores()

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        if self.columns.get("algorithm", "").startswith("params_"):
            run.fields["algorithm"] = run.fields["algorithm"].strip('"')
        number, started = row[self.find("number")], row[self.find("datetime_start")]
        digits = re.sub(r"\D", "", started).ljust(20, "0")[:20]
        run.fields["key"] = f"{number} {digits}"
        if clock := _CLOCK.search(started):
            run.fields["former_key"] = run.fields["key"]
            run.fields["key"] = f"{number} {_in_any_zone(clock, run.params)}"
        return run


def _in_any_zone(clock: re.Match[str], params: Mapping[str, Any]) -> str:
    """What tells a trial from other studies' trials of its number, wherever it is read.

    Optuna gives its start in the reader's local time, and time zones differ by quarters of an hour.
    """
    minute, second, fraction = clock.groups("")
    moment = f"{int(minute) % 15}:{second}.{fraction.rstrip('0')}"
    if fraction.strip("0"):
        return moment
    # MySQL and spreadsheets keep whole seconds, which too many trials share.
    values = {name: f"{v:.6g}" if isinstance(v, float | int) else v for name, v in params.items()}
    return f"{moment} {canonical_params(values)}"
