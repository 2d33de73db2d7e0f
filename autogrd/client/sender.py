"""Sending results: scores from a notebook, a file, or a tracker's runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autogrd.client.datasets import DatasetReference, DatasetResolver
from autogrd.client.replies import ImportReceipt, Receipt, from_json
from autogrd.client.scorers import Scorers
from autogrd.client.scores import protocol_name, results_from, with_keys
from autogrd.errors import Refused
from autogrd.progress import Progress
from ranking.results.codec import to_json
from ranking.results.problems import RowsRefused
from ranking.results.result import Result, canonical_params
from ranking.results.scikit_learn import halving_protocol
from ranking.vocabulary.metrics import Metric
from ranking.vocabulary.tasks import Task

if TYPE_CHECKING:
    from ranking.results.importers import ResultsFile

BATCH_SIZE = 5_000  # of a tracker's results in one request: an interruption loses no more than this


class ResultSender:
    def __init__(self, datasets: DatasetResolver) -> None:
        self._connection, self.datasets = datasets.connection, datasets
        self.progress = self._connection.progress

    def metrics(self) -> list[Metric]:
        return [
            replace(from_json(Metric, sent), task=Task(sent["task"]))
            for sent in self._connection.pages("metrics/")
        ]

    def submit(
        self, algorithm: Any, metric: Any, value: Any, shared: Mapping[str, Any], key: str | None
    ) -> Receipt:
        has_file = cache(lambda number: bool(self.datasets.fetch(number)["has_file"]))

        def is_uploaded(dataset: DatasetReference | None) -> bool:
            return dataset is not None and has_file(self.datasets.id_of(dataset))

        try:
            scorers = Scorers(self.metrics)
            results = results_from(algorithm, metric, value, shared, scorers, is_uploaded)
        except RowsRefused as refusal:  # as the server would have answered
            raise Refused(
                str(refusal), 400, "invalid", list(map(asdict, refusal.problems))
            ) from None
        body = list(map(to_json, with_keys(results, key)))
        return from_json(Receipt, self._connection.post("evaluations/", body))

    def import_file(
        self,
        path: str | os.PathLike[str],
        dataset: DatasetReference | None,
        fields: Mapping[str, Any],
    ) -> ImportReceipt:
        fields = dict(fields)
        if dataset is not None:  # text may be a name that only the file has
            is_text = isinstance(dataset, str)
            fields["dataset"] = dataset if is_text else f"id:{self.datasets.id_of(dataset)}"
        if fields.get("protocol") is not None:
            fields["protocol"] = protocol_name(fields["protocol"])
        if chosen := fields.get("datasets"):
            fields["datasets"] = {name: str(self.datasets.id_of(d)) for name, d in chosen.items()}
        sent = self._connection.upload("evaluations/import/", Path(path), fields)
        return from_json(ImportReceipt, sent)

    def import_runs(
        self, name: str, read: "ResultsFile", dataset: Mapping[str, Any] | None, dry_run: bool
    ) -> ImportReceipt:
        """Add to the import of this name whatever it lacks. `dataset` is for all of them."""
        results = self._placed(read.results, dataset)
        replies = []
        with Progress(f"Importing {name}", self.progress and len(results) > BATCH_SIZE) as progress:
            for first in range(0, len(results), BATCH_SIZE):
                progress.update(first / len(results), f"{first:,} of {len(results):,} results")
                batch = list(map(to_json, results[first : first + BATCH_SIZE]))
                body = {"name": name, "format": read.format, "results": batch, "dry_run": dry_run}
                replies.append(self._connection.post("imports/", body))

        def joined(field: str) -> list[Any]:
            return [item for reply in replies for item in reply[field]]

        counts = ("created", "repeated", "superseded")
        return from_json(
            ImportReceipt,
            {field: sum(reply[field] for reply in replies) for field in counts}
            | {field: joined(field) for field in ("ids", "errors", "corrections")}
            | {field: list(dict.fromkeys(joined(field))) for field in ("new_algorithms", "notes")}
            | {
                "id": next((reply["id"] for reply in replies if reply["id"]), None),
                "format": read.format,
                "rows": len(results),
                "mapping": read.mapping,
                "datasets": list({each["name"]: each for each in joined("datasets")}.values()),
                "skipped": [*map(asdict, read.skipped), *joined("skipped")],
                "warnings": [
                    *read.warnings,
                    *map(str, read.skipped),
                    *dict.fromkeys(joined("warnings")),
                ],
            },
        )

    def _placed(self, results: Sequence[Result], given: Mapping[str, Any] | None) -> list[Result]:
        from autogrd.client.estimators import concealed  # it loads pandas

        stored = {name: given or self._named(str(name)) for name in {r.dataset for r in results}}
        placed = []
        for result in results:
            dataset = stored[result.dataset] or {"id": result.dataset, "rows": None}
            protocol = halving_protocol(result.protocol, result.rows, dataset["rows"])
            result = replace(result, dataset=dataset["id"], protocol=protocol)
            if not dataset.get("has_file"):  # parameters can hold column names and labels
                params = canonical_params(concealed(result.parameters))
                result = replace(result, params=params, note="")
            placed.append(result)
        return placed

    def _named(self, name: str) -> Mapping[str, Any] | None:
        """The team's one dataset of this name. Where it has none or several, the server decides."""
        found = [
            d for d in self._connection.pages("datasets/", name=name) if d["origin"] != "starter"
        ]
        return self.datasets.fetch(found[0]["id"]) if len(found) == 1 else None
