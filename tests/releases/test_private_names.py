"""The private names that release 1.1 copied into shared records are gone after an upgrade."""

import re
from pathlib import Path

import pytest
from django.core.management import call_command

from autogrd_kb.datasets.models import Dataset
from tests.server.cast import Person, expect
from tests.server.everything import fetch_everything

# `store/private_names.py` wrote it.
ARCHIVE = Path(__file__).parent / "stored" / "1.1" / "private-names.zip"


@pytest.mark.slow
def test_a_teammate_finds_no_private_name_and_the_owner_has_lost_nothing(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    call_command("import", ARCHIVE)
    owner, teammate, admin = Person("olga"), Person("tom"), Person("ada", "admin")
    texts = fetch_everything(teammate.user)
    assert [address for address, text in texts if re.search("falcon|7310123", text)] == []

    details = [event["detail"] for event in admin.list("audit/", action="dataset.changed")]
    assert details[-2:] == [
        "renamed from falcon",
        'joined the group of falcon-2, source set to “the "lake", v2”, '
        "tags set to “it's, monthly”",
    ]
    (correction,) = admin.list("audit/", action="results.superseded")
    assert correction["detail"].startswith("falcon-net, accuracy: 0.98 (evaluation")
    assert admin.list("jobs/", kind="train", state="failed")[0]["error"] == "KeyError: 'falcon-net'"
    assert "falcon-net" in owner.list("recommendations/")[-1]["algorithms"]

    (model,) = owner.list("fits/")
    assert "falcon-recipe" in [row["algorithm"] for row in model["report"]["leaderboard"]]
    kept = Dataset.objects.get(name="falcon-march").pk
    expect(owner.patch(f"datasets/{kept}/", {"visibility": "team"}), 200)
    assert teammate.list("fits/") == [model]
