"""Which stored run each of a file's rows is.

A file's versions form a series. A file belongs to a series if it mostly agrees with it, or if the
same person sends it under the same name. Within a series, a score that has taken another's place
is the same run's. A score that stands beside the other, or comes from another file, is a repeat.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from boltons.iterutils import bucketize

from autogrd_kb.imports.stored_runs import RunDescription, StoredRun, Version
from ranking.results.result import parameters_of

Index = Mapping[Hashable, list[int]]  # the positions of the rows that have each key
Columns = frozenset[str]
_PARAMETER = "param_"


class Changed(StrEnum):
    """What to make of a score that differs from the one that was imported before."""

    CORRECTIONS = "corrections"
    REPEATS = "repeats"


class Match(NamedTuple):
    run: StoredRun
    version: Version  # the one that the row resembles
    same_score: bool
    exact: bool = True  # if not, the file has gained, lost or renamed a column


@dataclass(frozen=True)
class Matches:
    by_row: Mapping[int, Match]
    series: Sequence[str]  # those that the file is a version of, the closest first
    strangers: int  # new results that repeat another file's runs, with other scores


@dataclass(frozen=True)
class FileRows:
    descriptions: Sequence[RunDescription]
    scores: Sequence[str]

    @cached_property
    def by_identity(self) -> Index:
        return self._index(lambda at: self.descriptions[at].identity)

    @cached_property
    def by_score(self) -> Index:
        return self._index(lambda at: (self.descriptions[at].identity, self.scores[at]))

    @cached_property
    def by_subject(self) -> Index:
        return self._index(lambda at: self.descriptions[at].subject)

    @cached_property
    def subject_scores(self) -> set[Hashable]:
        return {(d.subject, score) for d, score in zip(self.descriptions, self.scores, strict=True)}

    def _index(self, key: Callable[[int], Hashable]) -> Index:
        return bucketize(range(len(self.scores)), key)


def match_rows(
    rows: FileRows, runs: Sequence[StoredRun], file: tuple[str, int | None], changed: Changed | None
) -> Matches:
    """`file` is its name, with the id of the person who sends it."""
    own, offers, strangers = [], [], 0
    found = [
        (series, members, _pair(rows, members))
        for series, members in bucketize(runs, "series").items()
    ]
    found.sort(key=lambda each: -sum(1 + match.same_score for match in each[2].values()))
    for series, members, pairs in found:
        is_namesake = any(file in run.files for run in members)
        is_own = bool(pairs) and bool(is_namesake or changed or _agrees(rows, pairs, len(members)))
        own += [series] * is_own
        for at, match in pairs.items():
            row = rows.descriptions[at]
            # A run's id, and a named protocol, mean the same in every file.
            is_named = bool(row.protocol) and match.exact
            is_same = match.same_score and (is_named or (is_own and not _other_params(row, match)))
            is_changed = is_own and changed != Changed.REPEATS
            if match.version.description.is_global or is_same or is_changed:
                offers.append((at, match))
            elif is_named and not is_own and match.run.counted:
                strangers += 1
    by_row: dict[int, Match] = {}
    for at, match in sorted(
        offers, key=lambda offer: (not offer[1].same_score, not offer[1].exact)
    ):
        by_row.setdefault(at, match)
    return Matches(by_row, own, strangers)


def _agrees(rows: FileRows, pairs: Mapping[int, Match], size: int) -> bool:
    """Whether the file shares half of the smaller one's runs, and agrees on half of those."""
    # A few runs with other parameters may tie by chance, so then it takes half of the larger.
    other_params = any(_other_params(rows.descriptions[at], match) for at, match in pairs.items())
    whole = (max if other_params else min)(size, len(rows.scores))
    return _mostly_same(pairs.values()) and 2 * len(pairs) >= whole


def _other_params(row: RunDescription, match: Match) -> bool:
    return not match.exact and row.params != match.version.description.params


def _mostly_same(matches: Iterable[Match]) -> bool:
    return sum(1 if match.same_score else -1 for match in matches) >= 0


@dataclass
class _Pairing:
    """Each run goes to one row at most, so equal rows remain as many repeats as there are."""

    pairs: dict[int, Match] = field(default_factory=dict)
    taken: set[StoredRun] = field(default_factory=set)

    def add(self, index: Index, offers: Iterable[tuple[Hashable, Match]]) -> None:
        queues: dict[Hashable, Iterator[int]] = {}
        for key, match in offers:
            if key in index and match.run not in self.taken:
                queue = queues.setdefault(key, iter(index[key]))
                if (at := next((at for at in queue if at not in self.pairs), None)) is not None:
                    self.pairs[at] = match
                    self.taken.add(match.run)


def _pair(rows: FileRows, runs: Sequence[StoredRun]) -> dict[int, Match]:
    """The rows that would be these runs, if the file were a version of theirs."""
    pairing = _Pairing()

    def free(current_only: bool = False) -> Iterator[tuple[StoredRun, Version]]:
        for run in runs:
            if run not in pairing.taken:
                yield from ((run, v) for v in ([run.current] if current_only else run.versions))

    for versions in (free(current_only=True), free()):
        offers = (((v.description.identity, v.score), Match(run, v, True)) for run, v in versions)
        pairing.add(rows.by_score, offers)
    pairing.add(rows.by_identity, ((v.description.identity, Match(r, v, False)) for r, v in free()))

    left = list(free())
    if not pairing.pairs and not any(
        v.description.is_global or (v.description.subject, v.score) in rows.subject_scores
        for _, v in left
    ):
        return {}
    across = _pair_across_columns(rows, left, pairing.pairs)
    # Rows that differ both in their columns and in most of their scores are other runs.
    if not _mostly_same([*pairing.pairs.values(), *across.values()]):
        across = {at: each for at, each in across.items() if each.version.description.is_global}
    return pairing.pairs | across


def _pair_across_columns(
    rows: FileRows, versions: Sequence[tuple[StoredRun, Version]], paired: Mapping[int, Match]
) -> dict[int, Match]:
    """Pair rows and runs by the columns that both have: a protocol, a label or parameters."""
    pairing = _Pairing()
    cells = {
        subject: {at: _cells(rows.descriptions[at]) for at in positions if at not in paired}
        for subject in {version.description.subject for _, version in versions}
        if (positions := rows.by_subject.get(subject))
    }
    groups = defaultdict(list)
    for run, version in versions:
        # A run whose protocol has since been named does not go on to another named one.
        if version.description.protocol == run.current.description.protocol:
            own = _cells(version.description)
            groups[version.description.subject, frozenset(own)].append((run, version, own))
    for same_score in (True, False):
        for (subject, old), members in groups.items():
            new = frozenset[str]().union(*cells.get(subject, {}).values())
            if not new ^ old or not (key := _common_key(old, new, members[0][1].description)):
                continue
            index: dict[Hashable, list[int]] = defaultdict(list)
            for at, own in cells.get(subject, {}).items():
                index[key(own), same_score and rows.scores[at]].append(at)
            offers = (
                ((key(own), same_score and v.score), Match(run, v, same_score, exact=False))
                for run, v, own in members
            )
            pairing.add(index, offers)
    return pairing.pairs


def _cells(description: RunDescription) -> dict[str, str]:
    """The columns that it fills."""
    params = parameters_of(description.params).items()
    cells = {_PARAMETER + name: json.dumps(value) for name, value in params}
    named = {"protocol": description.protocol, "label": description.label}
    return cells | {name: text for name, text in named.items() if text}


def _common_key(
    old: Columns, new: Columns, stored: RunDescription
) -> Callable[[Mapping[str, str]], Hashable] | None:
    """What must be equal in a run with the `old` columns and a row with the `new` ones."""
    lost, gained = (
        {n for n in names if n.startswith(_PARAMETER)} for names in (old - new, new - old)
    )
    shared, renamed = sorted(old & new), lost | gained if lost and gained else set()
    if stored.is_global:
        shared, renamed = ["label", *({"protocol"} & old & new)], set()
    elif renamed and len(lost) != len(gained):
        return None
    return lambda cells: (
        tuple(map(cells.get, shared)),
        tuple(sorted(cells[name] for name in renamed & cells.keys())),
    )
