import gzip
import io

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from autogrd_kb.datasets.models import Dataset
from autogrd_kb.jobs.models import Job
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs
from tests.portal.visitor import address_of, filled_in, text_of

CONFIRM = {"confirm": "", "visibility": "team"}
CHOICES = {"target": "amount", "time_column": "a", "type.c": "ignore"}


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


def test_sheets_are_a_list_and_choices_wait_for_their_sheet_to_come_back(owner):
    workbook = io.BytesIO()
    table = pd.read_csv(io.BytesIO(table_csv(0)))
    with pd.ExcelWriter(workbook) as writer:
        table.to_excel(writer, sheet_name="old", index=False)
        table.add_prefix("new_").to_excel(writer, sheet_name="new", index=False)
    preview = owner.send("/upload/file/", "sales.xlsx", workbook.getvalue())
    assert '<option value="new">' in owner.get(preview).text
    away = owner.post(preview, sheet="new", **CHOICES)
    assert filled_in(away)["target"] == "new_label"
    assert "has no column named a, amount, c." in text_of(away)
    back = filled_in(owner.post(preview, **filled_in(away) | {"sheet": "old"}))
    assert back.items() >= CHOICES.items()


@pytest.mark.parametrize("mistake", [{"encoding": "utf-9"}, {"delimiter": "|"}])
def test_choices_outlast_a_reading_that_fails_and_a_reload(owner, mistake):
    preview = owner.send("/upload/file/", "sales.csv", table_csv(0))
    chosen = CHOICES | {"task": "regression", "name": "Mine", "visibility": "private"}
    broken = filled_in(owner.post(preview, **chosen, **mistake))
    owner.post(preview, **broken | dict.fromkeys(mistake, ""))
    assert filled_in(owner.get(preview)).items() >= chosen.items()


def test_a_correction_keeps_its_choices_on_a_reload_but_starts_afresh_otherwise(owner):
    page = f"/datasets/{owner.api.add_table()}/correct/"
    assert filled_in(owner.post(page, update="", target="amount"))["target"] == "amount"
    assert filled_in(owner.get(page))["target"] == "label"


def test_going_back_after_an_upload_leads_to_the_dataset_under_its_whole_name(owner):
    preview = owner.send("/upload/file/", "sales.2024.v2.csv", table_csv(0))
    advice = address_of(owner.post(preview, **filled_in(owner.get(preview)), confirm=""))
    assert owner.get(preview).url == advice
    assert Dataset.objects.get().name == "sales.2024.v2"


def test_a_new_type_for_the_target_makes_a_new_dataset_and_keeps_the_scores(owner):
    table = pd.read_csv(io.BytesIO(table_csv(0))).assign(stars=[1, 2, 3, 4] * 20)
    pk = owner.api.add_table(content=table.to_csv(index=False).encode(), target="stars")
    run_jobs("profile")
    owner.api.submit(pk, {"svm": 0.8})
    page = f"/datasets/{pk}/correct/"
    previewed = owner.post(page, **filled_in(owner.get(page)) | {"type.stars": "numeric"})
    assert "Regression (detected)" in text_of(previewed)
    assert "This is a new dataset" in text_of(owner.post(page, **filled_in(previewed), confirm=""))
    assert list(Dataset.objects.values_list("task", flat=True)) == ["regression", "classification"]
    assert "0.8000" in owner.read(f"/datasets/{pk}/")


def test_a_message_names_the_forms_label(owner):
    said = owner.read(owner.send("/upload/file/", "a.csv", table_csv(0).partition(b"\n")[2]))
    assert "“First row”" in said
    assert "`" not in said


def test_only_the_head_of_a_file_that_unpacks_to_much_is_previewed(owner, monkeypatch):
    monkeypatch.setattr("autogrd_kb.portal.preview.BYTES_READ", 5000)
    monkeypatch.setattr("autogrd_kb.portal.preview.ROWS_READ", 100)
    packed = gzip.compress(table_csv(0) + table_csv(0).partition(b"\n")[2] * 20)
    assert len(packed) < 5000
    assert "The first 100 rows" in owner.read(owner.send("/upload/file/", "a.csv.gz", packed))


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


def test_the_preview_asks_for_the_target_where_no_column_stands_out(owner):
    table = pd.read_csv(io.BytesIO(table_csv(0)))[["label", "c", "a", "b"]]
    content = table.rename(columns={"label": "d"}).to_csv(index=False).encode()
    response = owner.get(owner.send("/upload/file/", "sales.csv", content))
    assert "Which column should be predicted?" in text_of(response)
    assert not filled_in(response).get("target")
