"""Profiles as the matrices that rankers learn from. What a profile lacks is NaN."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ranking.profiles.embedding.meaning import embedding_feature_names
from ranking.profiles.profile import EMBEDDING_SIZE, EMBEDDING_VERSION, SAMPLE_ROWS, Profile
from ranking.profiles.vocabulary import CONSTANT_PROBE, PROBES, STATISTICS
from ranking.results.standings import regrets
from ranking.vocabulary.metrics import DEFAULT_METRICS, LOSS_METRICS, METRICS, Metric, metric_for
from ranking.vocabulary.tasks import Task

SHAPE = ("rows", "features", "classes")

# These probes run only where text or many levels set them apart from their plainer forms.
_FALLBACK_PROBES = {"boosting-rich": "boosting-deep", "additive-rich": "additive"}
_SIZES = ("rows", "rows_per_feature")
_MATRICES = ("statistics", "probes", "second_probes", "embedding")


@dataclass(frozen=True)
class FeatureNames:
    """The statistics and probes that a model was fitted on. It reads these of any later profile."""

    statistics: tuple[str, ...]
    probes: tuple[str, ...]

    @property
    def probe_titles(self) -> list[str]:
        return [PROBES.get(name, name) for name in self.probes]

    @property
    def titles(self) -> list[str]:
        """Each column of `Features.base`, in words."""
        return [
            *SHAPE,
            *(STATISTICS.get(name, name) for name in self.statistics),
            "best probe's gain over a constant guess",
            *(f"the {title} probe's gap to the best probe (%)" for title in self.probe_titles),
            *embedding_feature_names(),
        ]


@dataclass(frozen=True, eq=False)
class Features:
    statistics: np.ndarray  # the shape, `columns.statistics`, and the best probe's gain
    probes: np.ndarray  # each of `columns.probes`' regret among them
    second_probes: np.ndarray  # the same in another metric, as a second opinion
    embedding: np.ndarray
    columns: FeatureNames

    def __len__(self) -> int:
        return len(self.statistics)

    def __getitem__(self, rows: np.ndarray) -> "Features":
        return replace(self, **{name: getattr(self, name)[rows] for name in _MATRICES})

    @classmethod
    def stacked(cls, some: Sequence["Features"]) -> "Features":
        matrices = {name: np.vstack([getattr(each, name) for each in some]) for name in _MATRICES}
        return cls(**matrices, columns=some[0].columns)

    @property
    def rows(self) -> np.ndarray:
        """Of each whole table."""
        return self.statistics[:, 0]

    @property
    def growth(self) -> np.ndarray:
        """The logarithm of how many times larger each table is than the sample that was probed."""
        return np.nan_to_num(np.log(self.rows / SAMPLE_ROWS)).clip(0)

    @property
    def unprobed(self) -> np.ndarray:
        return np.isnan(self.probes).all(axis=1)

    def coarse(self) -> "Features":
        """To three digits or so, which are all that matter, and store in a third of the space."""
        rounded = {n: getattr(self, n).astype("f2").astype(float) for n in _MATRICES[1:]}
        return replace(self, statistics=self.statistics.astype("f4").astype(float), **rounded)

    def without(self, *parts: str) -> "Features":
        """As if the profiles lacked these of "size", "statistics", "probes" and "embedding"."""
        of_size = [name in _SIZES for name in (*SHAPE, *self.columns.statistics)]
        # The best probe's gain stands last among the statistics.
        sources = [*np.where(of_size, "size", "statistics"), "probes"]
        matrices = {"probes": "probes", "second_probes": "probes", "embedding": "embedding"}
        hidden = {n: np.nan * getattr(self, n) for n, part in matrices.items() if part in parts}
        statistics = np.where(np.isin(sources, parts), np.nan, self.statistics)
        return replace(self, statistics=statistics, **hidden)

    @property
    def base(self) -> np.ndarray:
        """What the papers' rankers and the rules see."""
        return np.hstack([self.statistics, 100 * self.probes, self.embedding])


def features_of(
    profiles: Sequence[Profile], metric: Metric, columns: FeatureNames | None = None
) -> Features:
    """Without `columns`, all that this version knows."""
    columns = columns or FeatureNames(tuple(STATISTICS), tuple(PROBES))
    own, second = _probe_metrics(metric)

    def stacked(rows: list[Sequence[float]], width: int) -> np.ndarray:
        return np.array(rows, float).reshape(len(profiles), width).clip(-1e12, 1e12)

    probes = columns.probes
    return Features(
        stacked([_statistics(p, columns) for p in profiles], len(SHAPE + columns.statistics) + 1),
        stacked([_probe_regrets(profile, probes, own) for profile in profiles], len(probes)),
        stacked([_probe_regrets(profile, probes, second) for profile in profiles], len(probes)),
        stacked([_embedding(profile) for profile in profiles], EMBEDDING_SIZE),
        columns,
    )


def regrets_on(profile: Profile, values: np.ndarray, metric: Metric) -> np.ndarray:
    """Of one comparison on this table, whose constant probe tells when a loss counts as none."""
    return regrets(values, metric, profile.probe_score(CONSTANT_PROBE, metric.name))


def _probe_metrics(metric: Metric) -> tuple[Metric, Metric]:
    """No probe is scored in a team's own metric, so the task's default stands in for it."""
    built_in = any((known.name, known.task) == (metric.name, metric.task) for known in METRICS)
    own = metric_for(metric.task, metric.name if built_in else DEFAULT_METRICS[metric.task])
    smooth = ("log_loss", "accuracy") if metric.task == Task.CLASSIFICATION else ("mae", "rmse")
    return own, metric_for(metric.task, smooth[own.name == smooth[0]])


def _probe_regrets(profile: Profile, probes: Sequence[str], metric: Metric) -> list[float]:
    names = (
        name if name in profile.probes else _FALLBACK_PROBES.get(name, name) for name in probes
    )
    scores = np.array([profile.probe_score(name, metric.name) for name in names], float)
    return list(regrets_on(profile, scores, metric))


def best_gain(profile: Profile, probes: Iterable[str] = PROBES) -> float:
    """The share of the constant guess's loss that the best probe removed, or NaN."""
    loss = LOSS_METRICS[profile.task]
    constant = profile.probe_score(CONSTANT_PROBE, loss)
    losses = [x for name in probes if (x := profile.probe_score(name, loss)) is not None]
    return max(1 - min(losses) / constant, -1) if constant and losses else np.nan


def loss_regrets(profile: Profile) -> list[float]:
    """Each probe's regret among them all, by log loss or RMSE."""
    loss = metric_for(profile.task, LOSS_METRICS[profile.task])
    return _probe_regrets(profile, list(PROBES), loss)


def _statistics(profile: Profile, columns: FeatureNames) -> list[float]:
    measured = np.array([profile.statistic(name) for name in columns.statistics], float)
    shape = profile.rows, profile.features, profile.classes
    return [*shape, *measured, best_gain(profile, columns.probes)]


def _embedding(profile: Profile) -> Sequence[float]:
    if profile.embedding and profile.embedding.version == EMBEDDING_VERSION:
        return profile.embedding.values
    return [np.nan] * EMBEDDING_SIZE
