import pytest
from django.core.cache import cache

from tests.harness.inline import reuse_ids, train_first_models
from tests.portal.provider import running_provider
from tests.portal.visitor import Visitor

# Forests win three of the four datasets, and neighbours lose them all.
SCORES = [
    {"random-forest": 0.9, "svm": 0.81, "knn": 0.45},
    {"random-forest": 0.8, "svm": 0.72, "knn": 0.4},
    {"random-forest": 0.7, "svm": 0.63, "knn": 0.35},
    {"random-forest": 0.72, "svm": 0.9, "knn": 0.45},
]


@pytest.fixture(autouse=True)
def _own_files_and_memory(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    cache.clear()


@pytest.fixture(scope="session")
def provider(tmp_path_factory):
    with running_provider(tmp_path_factory.mktemp("provider")) as variables:
        yield variables


@pytest.fixture
def owner(db):
    return Visitor("olga")


@pytest.fixture
def teammate(db):
    return Visitor("tom")


@pytest.fixture
def viewer(db):
    return Visitor("vera", "viewer")


@pytest.fixture
def admin(db):
    return Visitor("ada", "admin")


@pytest.fixture
def dataset(owner):
    """The id of a ready dataset of the owner's, named table-0, with no file."""
    return owner.api.add_profile()


@pytest.fixture
def taught(owner):
    """The ids of the datasets with `SCORES`, named table-100 to table-103, and their model."""
    reuse_ids()
    datasets = [owner.api.add_profile(100 + number) for number in range(len(SCORES))]
    for each, scores in zip(datasets, SCORES, strict=True):
        owner.api.submit(each, scores, fit_seconds=1)
    train_first_models()
    return datasets
