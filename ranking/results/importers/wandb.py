"""Weights & Biases: the CSV of its table of runs, or the frame that its export snippet saves."""

import re
from collections.abc import Iterator, Sequence

from ranking.results.importers.cells import is_blank, read_literal
from ranking.results.importers.file import ImportOptions
from ranking.results.importers.layout import ParsedRun
from ranking.results.importers.sheet import Sheet, SheetRow
from ranking.results.importers.tracked import TrackedRuns
from ranking.vocabulary.metrics import Metric

_PACKED = {"summary": "metrics.", "config": "params."}


class WeightsAndBiases(TrackedRuns):
    title = "Weights & Biases runs"
    usual = {**TrackedRuns.usual, "key": "id name", "note": "notes"}
    own_columns = re.compile(
        r"name|id|notes|user|tags|created|updated|end_time|runtime|sweep|group|job_type|hostname"
        r"|description|commit|github|gpu_(count|type)"
    )

    def __init__(self, sheet: Sheet, options: ImportOptions, metrics: Sequence[Metric]) -> None:
        if _PACKED.keys() <= set(sheet.names):
            rows = [SheetRow(row.line, dict(_unpacked(row))) for row in sheet.rows]
            sheet = Sheet(tuple({name: None for row in rows for name in row}), rows, sheet.unnamed)
        super().__init__(sheet, options, metrics)
        self.has_global_ids = bool({"id", "created"} & sheet.keys.keys())

    @classmethod
    def fits(cls, sheet: Sheet) -> bool:
        marks = {"state", "created", "runtime", "sweep", "user"} & sheet.keys.keys()
        is_page = len(marks) > 2 or any(key.startswith("_wandb") for key in sheet.keys)
        return "name" in sheet.keys and (is_page or _PACKED.keys() <= set(sheet.names))

    def run(self, row: SheetRow) -> ParsedRun:
        run = super().run(row)
        if "id" not in self.sheet.keys:  # names are reused
            run.fields["key"] = row[self.find("name")] + row[self.find("created")]
        run.params = {name: v for name, v in run.params.items() if v != "-"}
        if is_blank(run.fields["algorithm"]):
            run.fields["algorithm"] = ""
        return run


def _unpacked(row: SheetRow) -> Iterator[tuple[str, str]]:
    for name, cell in row.items():
        # Python prints a NaN in a dict as nan, which is no literal.
        found = (
            read_literal(re.sub(r": (nan|-?inf)\b", ": None", cell)) if name in _PACKED else None
        )
        if isinstance(found, dict):
            logged = {key: value for key, value in found.items() if not key.startswith("_")}
            yield from ((_PACKED[name] + key, str(value)) for key, value in logged.items())
        else:
            yield name, cell
