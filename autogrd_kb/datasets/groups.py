"""A group is often named after its first dataset. It must outlast that name, and not betray it."""

from django.db.models import Q

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset, DatasetQuerySet, Visibility

_SHARED = Q(visibility=Visibility.TEAM)


def is_private_name(user: User | None, group: str) -> bool:
    """Whether the group is named after a private dataset, and no shared one shows that yet."""
    members = Dataset.objects.visible_to(user).in_group(group)
    return _named_after(members).exists() and not members.filter(_SHARED).exists()


def usual_spelling(dataset: Dataset, typed: str) -> str:
    """A group's name in another letter case is that group, if all who see `dataset` see it."""
    others = Dataset.objects.seen_with(dataset).exclude(pk=dataset.pk)
    return others.group_spelling(typed) if typed else ""


def group_to_join(dataset: Dataset) -> str:
    """What a relative of `dataset` joins. Nothing, if an unrelated group has taken its name."""
    members = Dataset.objects.seen_with(dataset).in_group(dataset.group_name)
    taken = members.exclude(group="").exists() and not members.filter(pk=dataset.pk).exists()
    return "" if taken else dataset.group_name


def stay_in_group(dataset: Dataset, new_name: str) -> None:
    """Call this before a dataset is renamed. It does not save the dataset."""
    if dataset.group:
        return
    followers = _others(dataset).filter(group=dataset.name)
    if followers.visible_to(dataset.owner).exists():
        dataset.group, dataset.names_group = dataset.name, True
    elif dataset.is_shared:  # keeping the old name would show that someone has a private copy
        followers.update(group=new_name)


def lend_name(heir: Dataset, members: DatasetQuerySet) -> None:
    """Make one group of `heir` and `members`, named after the heir."""
    members.update(group=heir.name, names_group=False)
    heir.group, heir.names_group = heir.name, True
    heir.save(update_fields=["group", "names_group"])


def take_name_back(dataset: Dataset) -> None:
    """A dataset has become private. Rename the group that others know by its name."""
    others = _others(dataset)
    named_after_it = dataset.names_group or not dataset.group
    if not named_after_it or _named_after(others.filter(_SHARED)).exists():
        return
    # Someone's private dataset that merely has the same name never joined the group.
    followers = others.exclude(group="").order_by("pk")
    if heir := followers.filter(_SHARED).first():
        lend_name(heir, followers | Dataset.objects.filter(pk=dataset.pk))
    else:
        while heir := followers.exclude(owner=dataset.owner).exclude(names_group=True).first():
            lend_name(heir, followers.filter(owner=heir.owner))


def _others(dataset: Dataset) -> DatasetQuerySet:
    return Dataset.objects.grouped_with(dataset).exclude(pk=dataset.pk)


def _named_after(members: DatasetQuerySet) -> DatasetQuerySet:
    return members.filter(Q(group="") | Q(names_group=True))
