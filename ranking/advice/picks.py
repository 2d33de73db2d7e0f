"""An algorithm as advice shows it, and whether it may be shown at all."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from ranking.advice.advice import AlgorithmPick, ProtocolScore, Question
from ranking.advice.measured import MeasuredStandings
from ranking.advice.ordering import RankedCandidate
from ranking.catalogue import Configuration, find_configuration
from ranking.profiles.profile import Profile
from ranking.tables.table import Layout

_OTHER_SCORES = 5


def can_run(name: str, profile: Profile) -> bool:
    entry = find_configuration(name, profile.task)
    return not (entry and entry.obstacle(profile.rows, profile.features, profile.classes))


@dataclass(frozen=True)
class PickBuilder:
    configurations: Mapping[str, Configuration]  # the catalogue's and the team's
    family_of: Mapping[str, str]
    seconds: Mapping[str, float]
    measured: MeasuredStandings
    layout: Layout | None

    def meets(self, question: Question, name: str) -> bool:
        """Whether the algorithm can run on this table, and passes the filters."""
        entry = self.configurations.get(name)
        if not can_run(name, self.measured.profile):
            return False
        if question.families and self.family_of[name] not in question.families:
            return False
        if question.interpretable and not (entry and entry.interpretable):
            return False
        if question.max_fit_seconds is None:
            return True
        seconds = self.seconds.get(name)
        return seconds is not None and seconds <= question.max_fit_seconds

    def install_command(self, name: str) -> str | None:
        entry = self.configurations.get(name)
        return entry.recipe.install_command if entry else None

    def pick(self, placed: RankedCandidate, with_code: bool) -> AlgorithmPick:
        name, entry = placed.name, self.configurations.get(placed.name)
        standings = self.measured.by_algorithm.get(name, {})
        scores = (
            ProtocolScore(protocol, s.value, s.low, s.high, s.trials)
            for protocol, s in standings.items()
            if s.value is not None
        )
        shown = next(scores, None)
        statuses = [str(s.status) for p, s in standings.items() if not shown or p == shown.protocol]
        install = self.install_command(name)
        return AlgorithmPick(
            name,
            self.family_of[name],
            placed.score,
            placed.expected_regret,
            self.seconds.get(name),
            status=statuses[0] if statuses else None,
            measured=shown.value if shown else None,
            runnable=entry is not None and not install,
            interpretable=bool(entry and entry.interpretable),
            fast_to_predict=bool(entry and entry.fast_to_predict),
            description=entry.description if entry else "",
            code=entry.code(self.layout) if entry and with_code else None,
            protocol=shown.protocol if shown else None,
            low=shown.low if shown else None,
            high=shown.high if shown else None,
            tied=shown is not None and name in self.measured.tied(shown.protocol),
            trials=shown.trials if shown else None,
            other_scores=tuple(islice(scores, _OTHER_SCORES)),
            install=install,
        )
