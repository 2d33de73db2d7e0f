"""Submitting out-of-fold predictions. They go only where the table already is."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from autogrd.client.datasets import DatasetResolver, Stored
from autogrd.client.replies import Receipt, from_json
from ranking.results.codec import to_json
from ranking.results.result import Result
from ranking.runner.submitted import results_of
from ranking.runner.submitted.frames import as_frame


def submit_predictions(
    datasets: DatasetResolver, stored: Stored, run: Result, predictions: Any
) -> Receipt:
    connection, address = datasets.connection, datasets.address(stored["id"], "out-of-fold/")
    if isinstance(predictions, str | os.PathLike):
        predictions = Path(predictions).expanduser()
    if not stored["has_file"]:
        results = results_of(run, predictions, datasets.table(stored).whole)
        sent = connection.post(f"{address}scores/", {"results": list(map(to_json, results))})
        return from_json(Receipt, sent)
    with TemporaryDirectory(prefix="autogrd-") as scratch:
        if not isinstance(predictions, Path):
            frame, predictions = as_frame(predictions), Path(scratch, "predictions.parquet")
            texts = [name for name in frame if frame[name].dtype.kind not in "biuf"]
            frame.astype(dict.fromkeys(texts, "string")).to_parquet(predictions)
        fields = {"algorithm": run.algorithm, "details": to_json(run)}
        return from_json(Receipt, connection.upload(address, predictions, fields))
