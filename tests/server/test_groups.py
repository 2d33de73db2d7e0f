"""Which datasets are one group."""

import pytest

from autogrd_kb.datasets.models import Dataset
from tests.server.cast import expect

HOUSES, PATIENTS = "a" * 64, "b" * 64  # the hashes of two sets of columns


def members(person, group):
    found = Dataset.objects.visible_to(person.user).in_group(group)
    return sorted(found.values_list("pk", flat=True))


@pytest.mark.parametrize("same_owner", [True, False])
def test_unrelated_datasets_of_one_name_share_no_champion(owner, teammate, same_owner):
    other = owner if same_owner else teammate
    houses = owner.add_profile(1, name="train", schema_hash=HOUSES)
    patients = other.add_profile(2, name="train", schema_hash=PATIENTS)
    owner.submit(houses, {"svm": 0.7})
    other.submit(patients, {"knn": 0.9})
    assert owner.read("groups/best/", group="train")["dataset"] == houses

    more_houses = owner.add_profile(3, group="train", schema_hash=HOUSES)
    owner.submit(more_houses, {"lda": 0.8})
    assert members(owner, "train") == [houses, more_houses]
    assert other.read(f"datasets/{patients}/best/", relatives=True)["algorithm"] == "knn"
    expect(other.patch(f"datasets/{patients}/", {"name": "patients"}), 200)
    assert members(owner, "train") == [houses, more_houses]


def test_a_snapshot_joins_the_namesake_with_its_columns_and_no_other(owner, teammate):
    owner.add_profile(1, name="train", schema_hash=HOUSES)
    patients = teammate.add_profile(2, name="train", schema_hash=PATIENTS)
    more_patients = teammate.add_profile(3, schema_hash=PATIENTS)
    offered = teammate.read(f"datasets/{more_patients}/")["offered_group"]
    expect(teammate.patch(f"datasets/{more_patients}/", {"group": offered}), 200)
    assert members(owner, offered) == [patients, more_patients]

    more_houses = owner.add_profile(4, schema_hash=HOUSES)
    assert owner.read(f"datasets/{more_houses}/")["offered_group"] is None


def test_a_later_dataset_does_not_fall_into_a_group_by_its_name(owner, teammate):
    january = owner.add_profile(1, group="sales", schema_hash=HOUSES)
    teammate.add_profile(2, name="sales", schema_hash=PATIENTS)
    assert members(owner, "sales") == [january]


def test_a_table_added_again_under_its_name_is_the_same_group(owner):
    months = [owner.add_profile(seed, name="churn", schema_hash=HOUSES) for seed in (1, 2)]
    assert members(owner, "churn") == months


def test_a_groups_name_in_another_case_is_that_group(owner, teammate):
    first = owner.add_profile(1, group="churn")
    added, moved = teammate.add_profile(2, group="Churn"), teammate.add_profile(3)
    assert teammate.add_profile(2, group="Churn") == added
    expect(teammate.patch(f"datasets/{moved}/", {"group": "CHURN"}), 200)
    assert {each["group"] for each in owner.list("datasets/")} == {"churn"}
    assert len(owner.list("datasets/", group="Churn")) == 3
    assert members(owner, "Churn") == [first, added, moved]


def test_a_private_groups_spelling_is_not_copied_to_a_shared_dataset(owner):
    owner.add_profile(1, group="ChUrN", visibility="private")
    shared = owner.add_profile(2, group="churn")
    assert owner.read(f"datasets/{shared}/")["group"] == "churn"
