"""Stored datasets, and the tables behind them: uploaded, or kept on this machine.

The imports inside methods load pandas and numba, which uploading a file does not need.
"""

import os
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from numbers import Integral
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from autogrd.client.connection import Connection, given
from autogrd.client.jobs import wait_for
from autogrd.client.replies import Dataset, from_json
from autogrd.errors import InputError, JobFailed, NotFound, NotReady
from autogrd.options import listed

if TYPE_CHECKING:
    from autogrd.local import LocalTable
    from ranking.tables.table import Layout

DatasetReference = Dataset | int | str
Stored = dict[str, Any]  # a dataset's JSON, in full

_FRAME_FILE = "frame.parquet"
_FRAME_NAME = "untitled"


class DatasetResolver:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._kept_here: dict[int, LocalTable] = {}
        self._seen: dict[int, Stored] = {}

    def add(
        self, data: Any, reading: Mapping[str, Any], details: Stored, upload: bool, wait: bool
    ) -> Dataset:
        added = (self._upload if upload else self._add_profile)(data, reading, _as_json(details))
        return from_json(Dataset, self._when_ready(added, or_unlabelled=True) if wait else added)

    def update(self, dataset: DatasetReference, details: Stored) -> Dataset:
        return from_json(Dataset, self.connection.patch(self.address(dataset), _as_json(details)))

    def _upload(self, data: Any, reading: Mapping[str, Any], details: Mapping[str, Any]) -> Stored:
        if not isinstance(data, str | os.PathLike):
            details = {**details, "name": details.get("name") or _FRAME_NAME}
        with as_file(data) as file:
            return self.connection.upload("datasets/", file, {**reading, **details})

    def _add_profile(
        self, data: Any, reading: Mapping[str, Any], details: Mapping[str, Any]
    ) -> Stored:
        from ranking.profiles.codec import profile_to_json

        local = self.read(data, reading)
        is_file = isinstance(data, str | os.PathLike)
        file_name = Path(Path(data).name.removesuffix(".gz")).stem if is_file else None
        body = {
            **details,
            "name": details.get("name") or file_name or _FRAME_NAME,
            "profile": profile_to_json(local.profile),
            "content_hash": local.table.content_hash,
            "schema_hash": local.table.schema_hash,
        }
        stored = self.connection.post("datasets/", body)
        self._kept_here[stored["id"]], self._seen[stored["id"]] = local, stored
        return stored | {"warnings": [*local.table.warnings, *stored["warnings"]]}

    def read(self, data: Any, reading: Mapping[str, Any]) -> "LocalTable":
        from autogrd.local import LocalTable

        return LocalTable(data, reading, self.connection.progress)

    def fetch(self, dataset: DatasetReference) -> Stored:
        return self.connection.get(self.address(dataset))

    def ready(self, dataset: DatasetReference) -> Stored:
        return self._when_ready(self.fetch(dataset))

    def address(self, dataset: DatasetReference, part: str = "") -> str:
        return f"datasets/{self.id_of(dataset)}/{part}"

    def query(self, dataset: DatasetReference | None) -> dict[str, int]:
        return {} if dataset is None else {"dataset": self.id_of(dataset)}

    def id_of(self, dataset: DatasetReference) -> int:
        if isinstance(dataset, Dataset):
            return dataset.id
        if isinstance(dataset, Integral):
            return int(dataset)
        if not isinstance(dataset, str):
            raise InputError(
                f"A {type(dataset).__name__} is not a stored dataset. Name its `target`, or add it "
                "with `add_dataset`."
            )
        return self._id_by_text(dataset)

    def _id_by_text(self, text: str) -> int:
        """As the server reads it: an id; else your own of that name, the team's, or a starter's."""
        if number := re.fullmatch(r"#?([0-9]{1,18})", text):
            with suppress(NotFound):
                return int(self.fetch(int(number[1]))["id"])
        found = list(self.connection.pages("datasets/", name=text)) if text.strip() else []
        if len(found) > 1:
            own = list(self.connection.pages("datasets/", name=text, mine=True))
            found = own or [each for each in found if each["origin"] != "starter"] or found
        if not found:
            hint = "For a file, name its target." if "." in text else "Add it, or check the name."
            raise NotFound(f"There is no dataset {text!r}. {hint}", 404, "not_found")
        if len(found) > 1:
            ids = ", ".join(str(each["id"]) for each in found)
            raise InputError(f"Several datasets are named {text!r}. Give one of the ids {ids}.")
        return int(found[0]["id"])

    def _when_ready(self, stored: Stored, or_unlabelled: bool = False) -> Stored:
        if stored["status"] == "pending" and stored["job"]:
            with suppress(JobFailed):  # the dataset then has the reason
                wait_for(self.connection, stored["job"]["id"])
            stored = self.fetch(stored["id"])
        if stored["status"] != "ready" and not (or_unlabelled and stored["status"] == "unlabelled"):
            state = f"Dataset {stored['id']} ({stored['name']}) is not ready: {stored['status']}."
            raise NotReady(f"{state} {stored['error']}".strip(), 409, "not_ready")
        self._seen[stored["id"]] = stored
        return stored

    def warn_of_model_in_use(self, dataset: DatasetReference) -> None:
        """Before a dataset goes private or is deleted. As an error, the warning prevents that."""
        if (found := self.fetch(dataset).get("learned_by")) and found["in_use"]:
            warnings.warn(found["notice"], stacklevel=3)

    def table(self, stored: Stored) -> "LocalTable":
        if local := self._kept_here.get(stored["id"]):
            return local
        if not stored["has_file"]:
            raise InputError(
                f"The server has only the profile of {stored['name']!r}. To work on its table, "
                "add it again from here without uploading: that gives the same dataset."
            )
        with TemporaryDirectory(prefix="autogrd-") as scratch:
            self.connection.download(
                f"datasets/{stored['id']}/file/", file := Path(scratch, "table")
            )
            options = stored["options"] | {"missing": tuple(stored["options"].get("missing", ()))}
            options["reader_version"] = (stored["layout"] or {}).get("reader_version", 1)
            from autogrd.local import LocalTable
            from ranking.tables.split import SplitRule

            split = SplitRule(*(stored["layout"] or {}).get("split") or ())
            return LocalTable(file, options, self.connection.progress, stored["file_name"], split)

    def secrets(self) -> dict[str, set[str]]:
        """For each table that is kept here, the words in it that the server has not seen."""
        uploaded = [each for each in self._seen.values() if each["has_file"]]
        columns = {column["name"] for each in uploaded for column in each["columns"]}
        secrets = {}
        for number, local in self._kept_here.items():
            table = local.table
            levels = (table.features[name].cat.categories for name in table.layout.levels)
            words = {column.name for column in table.columns} - columns
            secrets[self._seen[number]["name"]] = words and words.union(table.classes, *levels)
        return secrets

    def layout(self, stored: Stored) -> "Layout | None":
        from ranking.tables.table import Layout

        if local := self._kept_here.get(stored["id"]):
            return local.table.layout
        if not stored["layout"]:
            return None
        layout = Layout.from_json(stored["layout"])
        # The user has a frame, not the file that it travelled in.
        return replace(layout, loader="") if stored["file_name"] == _FRAME_FILE else layout


@contextmanager
def as_file(frame_or_path: Any) -> Iterator[Path]:
    if isinstance(frame_or_path, str | os.PathLike):
        yield Path(frame_or_path).expanduser()
        return
    from autogrd.client.frames import write_parquet

    with TemporaryDirectory(prefix="autogrd-") as scratch:
        write_parquet(frame_or_path, file := Path(scratch, _FRAME_FILE))
        yield file


def _as_json(details: Stored) -> Stored:
    day = details["as_of"]
    as_of = f"{day:%Y-%m-%d}" if isinstance(day, date) else day
    return given(details | {"tags": listed(details["tags"]), "as_of": as_of})
