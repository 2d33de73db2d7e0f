"""PyCaret's grids, from `pull()`: a row for each model, or for each fold of one."""

from ranking.results.importers.layout import USUAL, ParsedRun, ResultsFormat, ScoreColumn
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.vocabulary.algorithms import name_key
from ranking.vocabulary.tasks import Task

_GRIDS = ({"accuracy", "auc", "prec_", "kappa"}, {"mae", "mse", "rmse", "r2", "rmsle", "mape"})
_NAMES = {
    name_key(title): name
    for title, name in {
        "SVM - Linear Kernel": "linear-svm",
        "SVM - Radial Kernel": "svm",
        "Least Angle Regression": "lars",
        "Lasso Least Angle Regression": "lasso-lars",
        "Automatic Relevance Determination": "ard",
        "Random Sample Consensus": "ransac",
    }.items()
}


class PyCaret(ResultsFormat):
    """Its scorers give 0 for what they cannot compute, and a fit that raised scores 0 in all."""

    title = "PyCaret scores"
    usual = {**USUAL, "fit_seconds": "tt_(sec)"}

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        return "tt_(sec)" in sheet.keys or any(grid <= sheet.keys.keys() for grid in _GRIDS)

    def find_scores(self) -> list[ScoreColumn]:
        if "algorithm" not in self.columns and self.sheet.names[0] in self.sheet.unnamed:
            self.columns.setdefault("fold", self.sheet.names[0])
        return super().find_scores()

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        zeros = [c.name for c in self.scores if c.name in row and not row[c.name].strip("-0.,")]
        if len(zeros) == len(self.scores) > 1:
            run.fields["status"] = "failed"
        elif (auc := self.find("auc")) in zeros:
            run.row = SheetRow(row.line, {**row, auc: ""})
        return run

    def algorithm(self, name: str, task: Task) -> tuple[str, str | None]:
        return _NAMES.get(name_key(name.replace("–", "-")), name), None
