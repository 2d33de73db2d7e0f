"""What the derived columns did for a model, in the table's own terms."""

from collections import Counter
from collections.abc import Iterator, Mapping

from ranking.catalogue.columns import VIEWS
from ranking.fitting.trial import SearchTrial

_LEAST_GAIN = 0.005
_LEAST_SHARE = 0.03
_MOST_NAMED = 3


def engineering_notes(finished: Mapping[str, SearchTrial]) -> Iterator[str]:
    """Of the best booster with derived columns, if it clearly beats every member without them."""
    ranked = sorted(finished.values(), key=lambda trial: trial.loss or 0)
    plain = next((trial for trial in ranked if not _derives(trial)), None)
    best = next((t for t in ranked if _derives(t) and t.candidate.stops_early), None)
    if not (plain and plain.loss and best and best.loss is not None):
        return
    gain, shares = 1 - best.loss / plain.loss, _shares_of_gain(best).most_common(_MOST_NAMED)
    named = [f"{column} ({share:.0%})" for column, share in shares if share >= _LEAST_SHARE]
    if gain >= _LEAST_GAIN and named:
        yield (
            f"With derived columns, {best.name} has {gain:.1%} less loss than the best algorithm "
            f"tried without them. Those that its trees gained most from: {'; '.join(named)}."
        )


def _derives(trial: SearchTrial) -> bool:
    view = VIEWS.get(trial.candidate.recipe.columns)
    return view is not None and "kinds" in view.keywords


def _shares_of_gain(trial: SearchTrial) -> Counter[str]:
    """Each derived column's share of the trees' gain, as a mean over the folds."""
    shares: Counter[str] = Counter()
    fits = [fit for fit in trial.fits if fit.model is not None]
    for fit in fits:
        gains = fit.model.booster_.feature_importance("gain", fit.model.rounds_)
        derived = {each.describe() for each in fit.encoder.derived_}
        for name, gain in zip(fit.encoder.get_feature_names_out(), gains, strict=True):
            if (column := str(name).rpartition(" ")[0]) in derived and gain:
                shares[column] += gain / gains.sum() / len(fits)
    return shares
