"""H2O AutoML's leaderboard. Only a model's id names it, as in `GBM_1_AutoML_1_20240101_1`."""

import re

from ranking.results.importers.layout import USUAL, ParsedRun, ResultsFormat
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.vocabulary.tasks import Task

_MODELS = {
    "GBM": "gradient-boosting",
    "XGBoost": "xgboost",
    "DRF": "random-forest",
    "XRT": "extra-trees",
    "GLM": "elastic-net",
    "DeepLearning": "mlp",
    "StackedEnsemble": "stacking",
}
_STAMP = re.compile(r"_AutoML(_\d+)+")


class H2O(ResultsFormat):
    title = "H2O leaderboard"
    usual = {**USUAL, "algorithm": "model_id", "fit_seconds": "training_time_ms"}
    names_unread = True

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        marks = {"mean_per_class_error", "mean_residual_deviance"} & sheet.keys.keys()
        first = sheet.rows[0][sheet.keys.get("model_id", "")]
        return bool(first and (marks or _STAMP.search(first)))

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        run.fields["key"] = model = run.fields.get("algorithm", "")
        run.params["model"] = _STAMP.sub("", model)
        if run.fields.get("fit_seconds"):
            run.fields["fit_seconds"] += "ms"
        return run

    def algorithm(self, name: str, task: Task) -> tuple[str, str | None]:
        kind = name.partition("_")[0]
        if kind == "GLM" and task == Task.CLASSIFICATION:
            return "logistic-regression", None
        return _MODELS.get(kind, name), None
