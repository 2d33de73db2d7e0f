import pytest
from django.core.cache import cache

from autogrd_kb.evaluations.models import Metric
from tests.harness.inline import reuse_ids, run_jobs, train_first_models
from tests.server.cast import Person


@pytest.fixture(autouse=True)
def _own_files_and_counters(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()


@pytest.fixture
def owner(db):
    return Person("olga")


@pytest.fixture
def teammate(db):
    return Person("tom")


@pytest.fixture
def viewer(db):
    return Person("vera", "viewer")


@pytest.fixture
def admin(db):
    return Person("ada", "admin")


@pytest.fixture
def dataset(owner):
    """The id of a ready classification dataset of the owner's, with no file."""
    return owner.add_profile()


@pytest.fixture
def table(owner):
    """The id of a dataset of the owner's with its file, profiled."""
    uploaded = owner.add_table()
    run_jobs("profile")
    return uploaded


@pytest.fixture
def accuracy_alone(db):
    """Each other metric would borrow from it, and make every training take as long again."""
    Metric.objects.filter(task="classification").exclude(name="accuracy").delete()


@pytest.fixture
def taught(owner, accuracy_alone):
    """The ids of four datasets, on each of which forests beat neighbours, and the model of them."""
    reuse_ids()
    datasets = [owner.add_profile(seed) for seed in range(100, 104)]
    for each in datasets:
        owner.submit(each, {"random-forest": 0.9, "svm": 0.8, "knn": 0.7})
    train_first_models()
    return datasets
