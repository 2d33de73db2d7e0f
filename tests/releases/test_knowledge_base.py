"""What each release wrote still opens, and a damaged archive changes nothing."""

import gzip
import json
import subprocess
from pathlib import Path
from zipfile import ZipFile

import pytest

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.operations.archive.reader import import_archive
from ranking.vocabulary.errors import InputError
from tests.harness.contributions import advice_for, status_of, submit, upload
from tests.harness.processes import program, wait_until
from tests.releases.observations import changed_replies

RELEASES = sorted((Path(__file__).parent / "stored").iterdir())
ARCHIVE = RELEASES[0] / "archive.zip"
FORMS = [
    pytest.param(
        path.parent,
        path.name,
        id=f"{path.parent.name}-{path.name}",
        marks=[pytest.mark.team] if path.name == "postgresql.sql.gz" else [],
    )
    for release in RELEASES
    for name in ("data-folder.zip", "archive.zip", "postgresql.sql.gz")
    if (path := release / name).exists()
    and not (name == "archive.zip" and (release / "replies.json.gz").exists())  # test_records.py
]


def server_with(make_server, release, form):
    server = make_server("team" if form == "postgresql.sql.gz" else "embedded", start=False)
    if form == "archive.zip":
        server.manage("import", release / form)
        return server
    with ZipFile(release / "data-folder.zip") as stored:
        files = [name for name in stored.namelist() if name.startswith("files/")]
        stored.extractall(server.folder, None if form == "data-folder.zip" else files)
    if form == "postgresql.sql.gz":
        psql = [program("psql"), "--set=ON_ERROR_STOP=1", server.environment["DATABASE_URL"]]
        subprocess.run(psql, input=gzip.decompress((release / form).read_bytes()), check=True)
    return server


@pytest.mark.live
@pytest.mark.slow
@pytest.mark.parametrize(("release", "form"), FORMS)
def test_a_releases_knowledge_base_opens_advises_and_goes_on_learning(make_server, release, form):
    then = json.loads((release / "facts.json").read_text())
    server = server_with(make_server, release, form)
    server.tokens |= then.get("tokens") or {"ann": then["token"], "admin": then["admin_token"]}
    api = server.start().api("ann")

    if (release / "replies.json.gz").exists():
        assert not changed_replies(release, lambda user, path: server.api(user).get(path))
    assert api.get("evaluations/").json()["count"] == then["results"]
    advice = advice_for(api, then["dataset"])
    assert advice["model"] == then["pinned"]
    assert {each["name"] for each in advice["algorithms"]} == set(then["algorithms"])
    assert advice_for(api, then["never_uploaded"])["algorithms"]
    assert api.get(f"datasets/{then['dataset']}/file/").content.startswith(b"a,b,c,")
    assert not server.sql("SELECT id FROM advice_trainedmodel WHERE damaged")

    server.api("admin").post(f"models/{then['pinned']['id']}/unpin/").raise_for_status()
    unpinned = advice_for(api, then["dataset"])["model"]
    submit(api, added := upload(api))
    wait_until(lambda: status_of(api, added) == "ready", "the profile")
    wait_until(lambda: advice_for(api, added)["model"] != unpinned, "a new model", every=1)


def edited(member, edit):
    def write(path):
        with ZipFile(ARCHIVE) as original, ZipFile(path, "w") as copy:
            last = [name for name in original.namelist() if member in name][-1]
            for name in original.namelist():
                content = original.read(name)
                if (content := edit(content) if name == last else content) is not None:
                    copy.writestr(name, content)

    return write


def replacing(member, old, new):
    return edited(member, lambda content: content.replace(old, new, 1))


DAMAGE = {
    "empty": lambda path: path.touch(),
    "cut short": lambda path: path.write_bytes(ARCHIVE.read_bytes()[:-100]),
    "no manifest": edited("manifest", lambda content: None),
    "a file is missing": edited("files/", lambda content: None),
    "a record is missing": edited("evaluation.jsonl", lambda content: content.partition(b"\n")[2]),
    "a record is cut": edited("evaluation.jsonl", lambda content: content[:-20]),
    "a dangling id": replacing("evaluation.jsonl", b'"dataset_id": ', b'"dataset_id": 99'),
    "a broken constraint": replacing("dataset.jsonl", b'"ready"', b'"odd"'),
    "a path outside": replacing("dataset.jsonl", b'"datasets/', b'"../'),
}


@pytest.fixture
def files(db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    User.objects.create_superuser("before")
    return lambda: [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.mark.slow
def test_a_sound_archive_is_loaded_with_its_files(files):
    import_archive(ARCHIVE)
    assert not User.objects.filter(username="before").exists()
    assert len(files()) == Dataset.objects.exclude(file="").count() > 0


@pytest.mark.slow
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_archive_changes_nothing(files, tmp_path, damage):
    DAMAGE[damage](tmp_path / "kb.zip")
    with pytest.raises(InputError, match="Nothing was changed"):
        import_archive(tmp_path / "kb.zip")
    assert (User.objects.get().username, Dataset.objects.count(), files()) == ("before", 0, [])


@pytest.mark.parametrize(
    "newer", [(b'"format": ', b'"format": 9'), (b"0001_initial", b"9999_future")]
)
def test_a_newer_releases_archive_asks_for_an_upgrade(files, tmp_path, newer):
    replacing("manifest", *newer)(tmp_path / "kb.zip")
    with pytest.raises(InputError, match="Upgrade"):
        import_archive(tmp_path / "kb.zip")
