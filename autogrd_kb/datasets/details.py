"""What people say about a dataset, as against what is read from its file."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from django.db.models import Count

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import NAME_LENGTH, TAG_LENGTH, Dataset, Tag, Visibility
from ranking.vocabulary.errors import InputError

MAX_TAGS = 30
NOTES_LENGTH = 10_000
# One ending for the format, unless it is a number as in "sales.2024", and one for the packing.
_ENDINGS = re.compile(
    r"(?<=.)(\.(?!v\d+\b)[a-z][a-z\d]{0,7})??(\.(gz|bz2|xz|zst|zip))?$", re.IGNORECASE
)


@dataclass(frozen=True)
class Details:
    name: str = ""  # the file's, if not given
    group: str = ""
    visibility: str = Visibility.TEAM
    source: str = ""
    tags: Sequence[str] = ()
    notes: str = ""
    as_of: date | None = None  # None leaves it to the rows' dates, or else to the upload's

    @classmethod
    def of(cls, dataset: Dataset) -> "Details":
        return cls(**{name: getattr(dataset, name) for name in _COLUMNS}, tags=dataset.tag_names)

    @property
    def columns(self) -> dict[str, Any]:
        """Those that stand in the dataset's own row."""
        return {name: getattr(self, name) for name in _COLUMNS}

    @property
    def stamp(self) -> str:
        """Goes into an edit form, so that saving it can tell whether the form is out of date."""
        return hashlib.sha256(ascii([*self.columns.values(), *self.tags]).encode()).hexdigest()

    def cleaned(self) -> "Details":
        texts: dict[str, Any] = {
            name: str(text).replace("\r\n", "\n").strip()
            for name, text in self.columns.items()
            if name != "as_of"
        }
        details = replace(self, **texts, tags=clean_tags(self.tags))
        if not details.name:
            raise InputError("Give the dataset a name.")
        for label, text in (("name", details.name), ("group", details.group)):
            if len(text) > NAME_LENGTH or not text.isprintable():
                raise InputError(f"A {label} is one line of at most {NAME_LENGTH} characters.")
        if details.visibility not in Visibility.values:
            raise InputError(f"{self.visibility!r} is not a visibility. Use 'team' or 'private'.")
        if len(details.notes) > NOTES_LENGTH:
            raise InputError(f"Notes may have {NOTES_LENGTH:,} characters. Link to a longer text.")
        return details


DETAILS = [field.name for field in fields(Details)]
_COLUMNS = [name for name in DETAILS if name != "tags"]


def default_name(file_name: str) -> str:
    """`sales.2024.v2.csv.gz` is `sales.2024.v2`."""
    return _ENDINGS.sub("", PurePosixPath(file_name).name, count=1).strip()[:NAME_LENGTH]


def clean_tags(tags: Iterable[str] | str) -> tuple[str, ...]:
    """In lower case and in order, each once. A comma separates two, as people type them."""
    typed = tags if isinstance(tags, str) else ",".join(tags)
    names = sorted({" ".join(tag.split()).lower() for tag in typed.split(",")} - {""})
    if len(names) > MAX_TAGS:
        raise InputError(f"There are {len(names):,} tags, and the limit is {MAX_TAGS}.")
    if any(len(name) > TAG_LENGTH or not name.isprintable() for name in names):
        raise InputError(f"A tag is one line of at most {TAG_LENGTH} characters.")
    return tuple(names)


def set_tags(dataset: Dataset, names: Sequence[str]) -> None:
    Tag.objects.filter(dataset=dataset).delete()
    Tag.objects.bulk_create(Tag(dataset=dataset, name=name) for name in names)


def tags_in_use(user: User | None) -> dict[str, int]:
    """How many of the datasets that `user` can see have each tag."""
    tags = Tag.objects.filter(dataset__in=Dataset.objects.visible_to(user))
    return dict(tags.values_list("name").annotate(Count("pk")).order_by("name"))
