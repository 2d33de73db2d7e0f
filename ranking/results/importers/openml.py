"""OpenML's `list_evaluations`, and the runs of an ASlib scenario."""

from collections import Counter
from functools import cached_property

from ranking.results.importers.layout import ParsedRun, ResultsFormat, ScoreColumn
from ranking.results.importers.sheet import Sheet, SheetRow

TASK_PROTOCOL = "openml-task-"


class OpenML(ResultsFormat):
    """A task fixes the folds, so it is a protocol, and the same one in every export."""

    title = "OpenML evaluations"
    has_global_ids = True
    own_protocol = "one for each task"

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        return {"flow_name", "function"} <= sheet.keys.keys()

    def run(self, row: SheetRow) -> ParsedRun:
        run, named = super().run(row), self.options.protocol
        if (task := row[self.find("task_id")]) and not run.fields.get("protocol"):
            if not named:
                run.fields["protocol"] = TASK_PROTOCOL + task
            elif self._tasks[run.fields.get("dataset", "")] > 1:
                run.fields["protocol"] = f"{named}, task {task}"
        return run

    @cached_property
    def _tasks(self) -> Counter[str]:
        """How many each dataset has."""
        dataset, task = self.columns.get("dataset", ""), self.find("task_id")
        return Counter(name for name, _ in {(row[dataset], row[task]) for row in self.sheet.rows})


class ASlib(ResultsFormat):
    title = "ASlib runs"

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        return {"runstatus", "repetition"} <= sheet.keys.keys()

    def find_scores(self) -> list[ScoreColumn]:
        is_only = len(self.others) == 1 and self.options.metric
        return super().find_scores() or ([ScoreColumn(self.others[0])] if is_only else [])
