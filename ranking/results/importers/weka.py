"""The Weka Experimenter's results, as ARFF or CSV: a row for each run and fold."""

import re

from ranking.results.importers.layout import USUAL, ParsedRun, ResultsFormat, ScoreColumn
from ranking.results.importers.sheet import Sheet, SheetRow

_INNER_SCHEME = re.compile(r"-W \\*\"?weka\.classifiers\.[\w.]*?(\w+)(?![\w.])")
# A classifier's errors are those of its probabilities, and Area_under_ROC is that of one class.
_OF_A_CLASSIFIER = "percent_correct weighted_avg_area_under_roc unweighted_macro_avg_f_measure"


class Weka(ResultsFormat):
    title = "Weka Experimenter"
    usual = {
        **USUAL,
        "dataset": "key_dataset",
        "algorithm": "key_scheme",
        "params": "key_scheme_options",
        "fold": "key_fold",
        "repeat": "key_run",
        "fit_seconds": "elapsed_time_training",
    }
    blank_fold_fails = False  # the measure is undefined there, as F is for a class never predicted
    exact_percent = True

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        return {"key_dataset", "key_scheme"} <= sheet.keys.keys()

    def find_scores(self) -> list[ScoreColumn]:
        own = [name for name in map(self.find, _OF_A_CLASSIFIER.split()) if name]
        return self.metric_columns(own or self.others)

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        inner = _INNER_SCHEME.findall(run.fields.get("params", ""))
        run.fields["algorithm"] = "_".join([run.fields.get("algorithm", ""), *inner])
        run.fields["fold"] = run.fields.get("fold") or "1"  # random splits are averaged too
        return run
