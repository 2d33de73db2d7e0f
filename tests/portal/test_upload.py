import io

import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.jobs.models import Job
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.portal.visitor import address_of, text_of

CONFIRM = {"confirm": "", "visibility": "team"}


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_the_preview_suggests_a_target_and_stores_no_dataset(owner):
    response = owner.get(owner.send("/upload/file/", "sales.csv", table_csv(0)))
    assert "80 rows, 5 columns" in text_of(response)
    assert "2 classes: no, yes" in text_of(response)
    assert '<option value="label" selected>' in response.text
    assert not Dataset.objects.exists()


def test_corrections_made_in_the_preview_are_stored(owner, settings):
    preview = owner.send("/upload/file/", "sales.csv", table_csv(0))
    corrections = {"target": "amount", "task": "regression", "type.c": "ignore"}
    details = {"name": "Sales", "group": "shop", "visibility": "private"}
    response = owner.post(preview, **CONFIRM | corrections | details)

    dataset = Dataset.objects.get()
    assert address_of(response) == f"/datasets/{dataset.pk}/advice/"
    assert "Waiting for a worker" in text_of(response)
    assert "No worker is running" in text_of(response)
    assert (dataset.target, dataset.task, dataset.features) == ("amount", "regression", 3)
    assert (dataset.name, dataset.group, dataset.visibility) == ("Sales", "shop", "private")
    assert [path.read_bytes() for path in stored_files(settings)] == [table_csv(0)]


def test_a_choice_that_cannot_work_is_explained_and_can_be_changed(owner):
    preview = owner.send("/upload/file/", "sales.csv", table_csv(0))
    stated = {"target": "label", "classes_of": "label", "positive_class": "maybe"}
    response = owner.post(preview, **CONFIRM, **stated)
    assert 'role="alert"' in response.text
    assert '<option value="amount">' in response.text
    assert not Dataset.objects.exists()


def test_choices_about_another_sheet_are_dropped(owner):
    workbook = io.BytesIO()
    table = pd.read_csv(io.BytesIO(table_csv(0)))
    with pd.ExcelWriter(workbook) as writer:
        table.to_excel(writer, sheet_name="old", index=False)
        table.add_prefix("new_").to_excel(writer, sheet_name="new", index=False)
    preview = owner.send("/upload/file/", "sales.xlsx", workbook.getvalue())
    stale = {"target": "label", "classes_of": "label", "positive_class": "no", "type.a": "ignore"}
    response = owner.post(preview, sheet="new", **stale)
    assert '<option value="new_label" selected>' in response.text
    assert 'role="alert"' not in response.text


def test_of_a_very_wide_table_the_target_and_the_columns_left_out_are_shown(owner, monkeypatch):
    monkeypatch.setattr("autogrd_kb.portal.preview.COLUMNS_SHOWN", 3)
    table = pd.read_csv(io.BytesIO(table_csv(0))).assign(same=1)
    preview = owner.send("/upload/file/", "wide.csv", table.to_csv(index=False).encode())
    shown = owner.post(preview, target="label").context["form"].columns
    assert [row.sample.column.name for row in shown] == ["a", "label", "same"]


def test_files_that_are_no_table_are_refused_with_the_cause(owner):
    empty = owner.post("/upload/file/", file=SimpleUploadedFile("void.csv", b""))
    assert "void.csv is empty" in text_of(empty)
    assert "Choose a file first" in text_of(owner.post("/upload/file/"))
    picture = owner.send("/upload/file/", "cat.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4)
    assert "could not be read as a table" in owner.read(picture)


def test_a_draft_is_only_its_senders(owner, admin):
    preview = owner.send("/upload/file/", "sales.csv", table_csv(0))
    assert admin.get(preview).status_code == 404


def test_a_viewer_cannot_upload(viewer, settings):
    file = SimpleUploadedFile("sales.csv", table_csv(0))
    assert "A viewer can only read" in text_of(viewer.post("/upload/file/", file=file), 403)
    assert viewer.post("/upload/example/").status_code == 403
    assert not stored_files(settings)


def test_the_example_is_private_and_added_once(owner):
    assert address_of(owner.post("/upload/example/")) == address_of(owner.post("/upload/example/"))
    example = Dataset.objects.get()
    assert (example.visibility, example.task, example.rows) == ("private", "classification", 600)


def test_a_failure_shows_its_cause_and_the_way_on(owner):
    pk = owner.api.add_table()
    owner.post(f"/jobs/{Job.objects.get().pk}/cancel/")
    assert "The job was cancelled. The file is still here" in owner.read(f"/datasets/{pk}/advice/")

    owner.post(f"/datasets/{pk}/correct/", confirm="", target="amount")
    assert "Waiting for a worker" in owner.read(f"/datasets/{pk}/progress/")
    run_jobs("profile")
    assert owner.get(f"/datasets/{pk}/progress/")["HX-Refresh"] == "true"
    assert "Regression · 80 rows" in owner.read(f"/datasets/{pk}/advice/")
