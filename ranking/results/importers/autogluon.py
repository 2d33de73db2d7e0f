"""AutoGluon's `leaderboard()`. Higher is always better in it, unless it was asked for errors."""

import re
from dataclasses import replace

from ranking.results.importers.layout import USUAL, ParsedRun, ResultsFormat, ScoreColumn
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.results.scores import ScoreDefinition
from ranking.vocabulary.tasks import Task

_SCORES = ("score_test", "metric_error_test", "score_val", "metric_error_val")
_MODELS = {
    "LightGBM": "lightgbm",
    "XGBoost": "xgboost",
    "CatBoost": "catboost",
    "RandomForest": "random-forest",
    "ExtraTrees": "extra-trees",
    "KNeighbors": "knn",
    "EBM": "explainable-boosting",
    "WeightedEnsemble": "voting",
}
_NETWORKS = re.compile("NeuralNet|Tab(M|PFN|ICL|DPT)|Real(MLP|TabPFN)|FTTransformer|Mitra")
_STACKED = re.compile(r"_L([2-9])(_|$)")


class AutoGluon(ResultsFormat):
    title = "AutoGluon leaderboard"
    usual = {**USUAL, "value": "", "algorithm": "model", "params": ""}
    maximises = names_scorers = True

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        marks = {"stack_level", "fit_order", "eval_metric", "pred_time_val"} & sheet.keys.keys()
        return "model" in sheet.keys and bool(marks) and any(key in sheet.keys for key in _SCORES)

    def find_scores(self) -> list[ScoreColumn]:
        main, *rest = [n for n in map(self.find, _SCORES) if n in self.sheet.filled] or [""]
        self.warnings += [f"Left out {name!r}: scores are taken from {main!r}." for name in rest]
        self.columns["value"] = main
        extra = self.metric_columns(self.others)
        named = "metric" in self.columns or not extra
        return [ScoreColumn(main), *extra] if main and named else extra

    def row_score(self, name: str) -> ScoreDefinition | None:
        score = super().row_score(name)
        is_error = self.columns["value"].lower().startswith("metric_error")
        return score and replace(score, complement=is_error and score.metric.higher_is_better)

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        run.params["model"] = run.fields.get("algorithm", "")
        return run

    def algorithm(self, name: str, task: Task) -> tuple[str, str | None]:
        # A model above the first level learns from the predictions of those below it.
        if _STACKED.search(name) and not name.startswith("WeightedEnsemble"):
            return "stacking", None
        if name.startswith("LinearModel"):
            return "logistic-regression" if task == Task.CLASSIFICATION else "ridge", None
        if known := next((_MODELS[kind] for kind in _MODELS if name.startswith(kind)), None):
            return known, None
        return re.split("[_/]", name)[0], "neural-network" if _NETWORKS.match(name) else None
