"""What it takes to read a model that release 1.0 stored."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

from ranking.advice.storage import Makers
from ranking.rankers.auto import AutoRanker
from ranking.rankers.auto.blend import AVERAGE, AverageRegret, RankerBlend
from ranking.rankers.auto.neighbours import NeighbourResiduals
from ranking.rankers.auto.process import RegretProcess
from ranking.rankers.auto.tuning import Tuning
from ranking.rankers.evidence import Evidence
from ranking.rankers.features import FeatureNames, Features
from ranking.rankers.validation.report import ValidationReport

# That format did not name its columns. They were these.
_STATISTICS = """
    rows_per_feature categorical_share binary_share discrete_share most_levels
    missing_share duplicate_share skewness kurtosis outlier_share feature_correlation
    intrinsic_dimension class_balance smallest_class_share largest_class_share
    target_skewness target_kurtosis target_distinct_share strongest_association
    mean_association weak_feature_share
"""
_PROBES = """
    linear linear-ranked linear-loose least-squares robust discriminant additive quadratic
    naive-bayes neighbours kernel-smooth kernel-sharp kernel-ranked kernel-approximate
    gaussian-process network tree forest extra-trees boosting-shallow boosting-deep blend
    stack
"""
_COLUMNS = FeatureNames(tuple(_STATISTICS.split()), tuple(_PROBES.split()))


def makers(model: Callable[..., Any]) -> Makers:
    """Its `auto` was the Gaussian process alone. That predicts as it did, inside today's `auto`."""

    def upgraded(evidence: Evidence, rankers: Mapping[str, Any], **fields: Any) -> Any:
        for level, methods in rankers.items():
            methods["auto"] = _auto(
                methods["auto"], evidence.at(level), fields["reports"].get(level)
            )
        return model(evidence=evidence, rankers=rankers, **fields)

    return {
        **dict.fromkeys(["AutoRanker", "Learned", "Caution"], SimpleNamespace),
        "Model": upgraded,
        "Features": partial(Features, columns=_COLUMNS),
        "RegretRegression": RegretProcess,
        "Relatives": NeighbourResiduals,
    }


def _auto(
    stored: SimpleNamespace, evidence: Evidence, report: ValidationReport | None
) -> AutoRanker:
    if stored.learned is None:
        return AutoRanker.around(
            RankerBlend(AVERAGE, {"average": AverageRegret(stored.usual)}),
            evidence,
            Tuning(AVERAGE),
        )
    blend = RankerBlend({"process": 1.0}, {"process": stored.learned.regression})
    regret = report.methods["auto"].regret_at_1 / 100 if report else None
    return replace(
        AutoRanker.around(blend, evidence, Tuning(blend.weights, regret)),
        look_alikes=stored.learned.relatives,
    )
