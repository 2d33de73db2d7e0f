"""What release 1.0 stored in another form is converted by the data migrations."""

import json
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
import pytest

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.evaluations.models import Algorithm, Evaluation, StoredStanding
from autogrd_kb.evaluations.models.results import board_of, trial_of
from autogrd_kb.operations.archive.reader import import_archive
from ranking.tables import Layout

ARCHIVE = Path(__file__).parent / "stored" / "1.0" / "archive.zip"
SHARED, PRIVATE, SUBMITTED = 1, 26, 110
LAYOUT = {
    **{"target": "y", "numbers": ["size"], "levels": ["town"], "dates": ["day"]},
    **{"decimal": ",", "day_first": True, "time_column": "day", "group_column": None},
    "loader": "frame['day'] = pd.to_datetime(frame['day'], format='%d.%m.%Y', utc=True)",
}


def write_archive(path):
    """Release 1.0's, with a layout that has dates, and a name that one private dataset uses."""
    with ZipFile(ARCHIVE) as original, ZipFile(path, "w") as copy:
        members = {name: original.read(name) for name in original.namelist()}

        def edit(model, pk, **fields):
            name = f"records/{model}.jsonl"
            rows = map(json.loads, members[name].splitlines())
            edited = (row | fields if row["id"] == pk else row for row in rows)
            members[name] = "".join(json.dumps(row) + "\n" for row in edited)

        edit("datasets.dataset", SHARED, layout=LAYOUT)
        edit("evaluations.algorithm", 2, name="hush-net", key="hushnet", built_in=False)
        edit("evaluations.evaluation", SUBMITTED, dataset_id=PRIVATE, algorithm_id=2)
        edit("evaluations.evaluation", 1, protocol="5-Fold", params='{"C":1}')
        for name, content in members.items():
            copy.writestr(name, content)


@pytest.mark.slow
def test_layouts_digests_and_private_names_are_converted(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    write_archive(tmp_path / "kb.zip")

    import_archive(tmp_path / "kb.zip")

    layout = Layout.from_json(Dataset.objects.get(pk=SHARED).layout)
    typed = layout.parse(pd.DataFrame({"size": ["1,5"], "town": ["a"], "day": ["01.03.2023"]}))
    assert typed.iloc[0].tolist() == [1.5, "a", pd.Timestamp(2023, 3, 1)]
    assert typed.index.name == "time"
    for result in Evaluation.objects.select_related("submitter"):
        assert result.board == board_of(result.protocol_label)
        assert result.trial == trial_of(result.params)
    assert StoredStanding.objects.filter(evaluation=1).exists()
    private = Algorithm.objects.get(name="hush-net")
    assert (private.dataset_id, private.evaluations.get().pk) == (PRIVATE, SUBMITTED)
