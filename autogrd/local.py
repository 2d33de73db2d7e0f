"""The work that is done where the table is: reading it, profiling it and running algorithms."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from autogrd.advice import Advice
from autogrd.algorithm_spec import AlgorithmSpec
from autogrd.progress import Progress
from ranking.advice.advice import Question
from ranking.profiles.compute import compute_profile
from ranking.profiles.profile import Profile
from ranking.results.result import Result
from ranking.runner.folds import Splitter, protocol_of, splitter_for
from ranking.runner.run import EVERY_ROW
from ranking.runner.runner import Interrupted, Runner
from ranking.runner.split_choice import with_split
from ranking.tables import ReadOptions, Table, read_table
from ranking.tables.split import SplitRule
from ranking.vocabulary.errors import InputError

_SHARE_DONE_AT = {"statistics": 0.0, "embedding": 0.1, "probes": 0.6}


class LocalTable:
    def __init__(
        self,
        data: Any,
        reading: Mapping[str, Any],
        progress: bool,
        name: str | None = None,
        split: SplitRule | None = None,
    ) -> None:
        """A stored dataset has a `name` and a `split`, and its file is here only for the moment."""
        max_rows = EVERY_ROW if name else None
        self.table = read_table(data, ReadOptions(**reading), name=name, max_rows=max_rows)
        self.source, self.reading = data, reading
        self._split = split
        self._progress = progress

    @cached_property
    def profile(self) -> Profile:
        with Progress("Profiling", self._progress) as progress:
            return compute_profile(
                self.table, on_stage=lambda stage: progress.update(_SHARE_DONE_AT[stage], stage)
            )

    @cached_property
    def whole(self) -> Table:
        """As it is cross-validated: with every row, where `table` is a sample, and its split."""
        whole = self.table
        if len(whole.target) < whole.rows:
            whole = read_table(self.source, ReadOptions(**self.reading), max_rows=EVERY_ROW)
            self.require_unchanged(whole)
        return with_split(whole, self._split)

    @property
    def protocol(self) -> str:
        return protocol_of(self.whole)

    def require_unchanged(self, again: Table) -> None:
        if again.content_hash != self.table.content_hash:
            raise InputError("The table has changed since it was added. Add it again.")

    def splitter(self) -> Splitter:
        return splitter_for(self.whole)

    def run(
        self, blueprints: Sequence[AlgorithmSpec]
    ) -> Iterator[tuple[AlgorithmSpec, list[Result], str]]:
        """Cross-validate each. Yields its results, and a warning if it gave no score.

        One that this machine refuses or cannot run has no results, since it is not at fault.
        """
        with Runner(self.whole) as runner, Progress("Verifying", self._progress) as progress:
            for done, each in enumerate(blueprints):
                progress.update(done / len(blueprints), each.name)
                try:
                    run = runner.run(each.name, each.recipe())
                except (InputError, Interrupted) as reason:
                    yield each, [], f"{each.name} was not run: {reason}"
                else:
                    warning = run.error and f"{each.name} gave no score: {run.error}"
                    yield each, run.results("", self.table.task, self.protocol), warning

    def advice(
        self, ask: Callable[[Question, Sequence[Result]], Advice], question: Question, verify: int
    ) -> Advice:
        """Ask, run the best `verify` picks, and ask again with their scores."""
        known: list[Result] = []
        warnings = list(self.table.warnings)
        if verify:
            if not (picks := ask(replace(question, top=None), known).runnable(verify)):
                warnings.append("Nothing was verified: no recommended algorithm can be run here.")
            for _, results, warning in self.run(picks):
                known += results
                warnings += [warning] if warning else []
            warnings += filter(None, [str(self.whole.layout.split)])
        return ask(question, known).with_warnings(warnings)
