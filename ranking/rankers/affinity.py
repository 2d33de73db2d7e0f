"""Which probes resemble which algorithms."""

from collections.abc import Sequence

import numpy as np

from ranking.catalogue import configurations
from ranking.profiles.vocabulary import PROBES
from ranking.tasks import Task


def probe_affinity(names: Sequence[str], families: Sequence[str], task: Task) -> np.ndarray:
    """(algorithms, probes) of 0 and 1.

    A configuration declares its probes. Any other algorithm takes those of the configurations of
    its library estimator, or else of its family.
    """
    entries = configurations(task)
    affinity = np.zeros((len(names), len(PROBES)))
    for row, (name, family) in enumerate(zip(names, families, strict=True)):
        alike = (
            [entry for entry in entries if entry.name == name]
            or [entry for entry in entries if (entry.library, entry.family) == (name, family)]
            or [entry for entry in entries if entry.family == family]
        )
        affinity[row] = [any(probe in entry.probes for entry in alike) for probe in PROBES]
    return affinity
