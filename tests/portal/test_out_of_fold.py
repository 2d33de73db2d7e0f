from django.core.files.uploadedfile import SimpleUploadedFile

from autogrd_kb.evaluations.models import Evaluation
from tests.harness.contributions import table_csv
from tests.harness.inline import run_jobs


def test_predictions_on_the_downloaded_folds_join_the_leaderboard(owner):
    dataset = owner.api.add_table()
    run_jobs("profile")
    page = f"/datasets/{dataset}/out-of-fold/"
    labels = [line.rpartition(b",")[2] for line in table_csv(0).splitlines()[1:]]

    def send(lines):
        file = SimpleUploadedFile("oof.csv", b"\n".join(lines))
        return owner.post(page, algorithm="svm", key="once", predictions=file)

    assert page in owner.get("/results/new/", dataset=dataset).text
    rows = owner.download(page)
    assert [list(row.values()).count("test") for row in rows] == [1] * len(labels)
    assert 'id="id_predictions_error">There are 79 rows' in send(labels[1:]).text
    send(labels)
    assert Evaluation.objects.get(metric__name="accuracy").value == 1
    assert "From predictions" in owner.read(f"/datasets/{dataset}/")
