"""What a reader should know before acting on advice: notes and warnings."""

from collections.abc import Collection, Sequence
from itertools import islice

from ranking.advice.advice import AlgorithmPick
from ranking.advice.forecast import Forecast
from ranking.advice.measured import MeasuredStandings
from ranking.advice.model import ENOUGH_GROUPS, RankingModel
from ranking.rankers.auto.blend import AVERAGE
from ranking.rankers.auto.scenarios import COMPLEMENTS
from ranking.rankers.features import SHAPE, Features
from ranking.results.standings import champion

_EXTRAPOLATION_FACTOR = 5  # times beyond the largest or the smallest size seen
_PROTOCOLS, _SCORES = 3, 5


def notes(
    forecast: Forecast, method: str, picks: Sequence[AlgorithmPick], why_not_verified: str | None
) -> tuple[str, ...]:
    found = _on_evidence(forecast.model, method)
    if not picks and forecast.model.datasets:
        found.append("No known algorithm meets these filters on this table. Loosen them.")
    if why_not_verified:
        found.append(why_not_verified)
    found += _on_other_protocols(forecast.measured)
    found += [
        f"{pick.name} needs a library that is not installed. Run `{pick.install}`."
        for pick in picks[:COMPLEMENTS]
        if pick.install
    ]
    regrets = [pick.expected_regret for pick in picks if pick.expected_regret is not None]
    if method == "auto" and regrets != sorted(regrets):
        found.append(
            f"Places 2 to {COMPLEMENTS} are chosen to do well if those above them do not, "
            "so they are not in order of their own expected scores."
        )
    return tuple(found)


def why_not_verified(
    forecast: Forecast,
    method: str,
    first: AlgorithmPick,
    allowed: Collection[str],
    lacking: Collection[str],
) -> str | None:
    """Why the first pick is not the best one measured on this dataset, if it is not."""
    best = champion(forecast.measured.boards)
    if best is None or best[1].algorithm == first.name:
        return None
    protocol, name, winner = best[0], best[1].algorithm, forecast.winner
    if name not in allowed:
        reason = "it does not meet the filters, or cannot run on the whole table"
    elif name in lacking:
        reason = "it needs a library that is not installed"
    elif method != "auto":
        reason = f"the method {method} takes no account of this dataset's own scores"
    elif winner and winner.name == first.name and any(duel.dataset for duel in winner.duels):
        reason = f"{first.name} clearly won on related datasets"
    elif first.measured is None:
        reason = f"{first.name} has not been tried here, and is expected to do better. Verify it"
    elif first.protocol != protocol:
        reason = f"{first.name} did well under {first.protocol!r}. Measure both under one protocol"
    else:
        reason = f"{first.name} did better over all the protocols together"
    return f"{name} has the best score under {protocol!r}, but is not first: {reason}."


def _on_other_protocols(measured: MeasuredStandings) -> list[str]:
    found = []
    for protocol, board in islice(measured.boards.items(), 1, 1 + _PROTOCOLS):
        scores = [f"{s.algorithm} {s.value:.4g}" for s in board if s.value is not None]
        if scores:
            more = f" and {len(scores) - _SCORES:,} more" if len(scores) > _SCORES else ""
            found.append(
                f"Also measured here, under {protocol!r}: {', '.join(scores[:_SCORES])}{more}. "
                "Scores are compared only within one protocol."
            )
    return found


def _on_evidence(model: RankingModel, method: str) -> list[str]:
    notes, metric = [], model.metric.name
    if model.borrowed_from:
        notes.append(
            f"Only {model.own_datasets} datasets have comparable results in {metric}, so this "
            f"advice borrows from {model.borrowed_from}."
        )
    if model.groups < ENOUGH_GROUPS:
        notes.append(too_little_evidence(metric, model.groups))
    elif method == "auto" and model.blend == AVERAGE:
        notes.append(
            "Nothing learned from the profiles beat the average ranking on held-out datasets, so "
            "this advice starts from the average ranking."
        )
    return notes


def too_little_evidence(metric: str, groups: int) -> str:
    return (
        f"There is too little evidence: {groups} of the {ENOUGH_GROUPS} unrelated datasets needed "
        f"have comparable results in {metric}. Submit results for two or more algorithms under one "
        "protocol on more datasets, run the catalogue on those stored, or load the starter pack."
    )


def unfamiliarity(model: RankingModel, features: Features) -> list[str]:
    """Warnings for a table far outside what the model has seen."""
    if model.groups < ENOUGH_GROUPS:
        return []
    warnings, seen = [], model.evidence.features
    for column, what in enumerate(SHAPE):
        size, sizes = features.statistics[0, column], seen.statistics[:, column]
        if size > _EXTRAPOLATION_FACTOR * sizes.max() or size < sizes.min() / _EXTRAPOLATION_FACTOR:
            warnings.append(
                f"This table has {size:,.0f} {what}, and the advice was learned on tables with "
                f"{sizes.min():,.0f} to {sizes.max():,.0f}. Verify the top picks."
            )
    auto = model.auto("algorithm")
    if features.unprobed.all():
        warnings.append("The profile has no probes, so the advice is less sure. Compute it again.")
    elif not warnings and auto and auto.caution.is_far(features):
        warnings.append("No known dataset is much like this table. Verify the top picks.")
    return warnings
