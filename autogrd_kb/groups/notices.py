"""What people must be told: which groups need attention, and which models a dataset takes along."""

from dataclasses import dataclass

from autogrd_kb.accounts.models import User
from autogrd_kb.datasets.models import Dataset
from autogrd_kb.fits.models import FitState, FittedModel
from autogrd_kb.groups.group import Group, is_in_use
from ranking.vocabulary.words import listed


@dataclass(frozen=True)
class DependentModels:
    """The ids of the models that learned from a dataset."""

    in_use: list[int]
    others: list[int]

    @property
    def notice(self) -> str:
        """What to say before the dataset goes private, or is deleted."""
        if not (self.in_use or self.others):
            return ""
        names = [*(f"{pk} (in use)" for pk in self.in_use), *map(str, self.others)]
        words = (
            f"{'Models' if names[1:] else 'Model'} {', '.join(names)} learned from this dataset. "
            "A model goes private with it, and is deleted with it, along with its track record."
        )
        if self.in_use:
            words += (
                " The group then falls back on the last promoted model that is left, or has none."
                " To avoid that, first take the dataset out of the group, and promote a new model."
            )
        return words


def dependent_models(user: User | None, dataset: Dataset) -> DependentModels:
    learned = FittedModel.objects.visible_to(user).learned_from(dataset)
    built = learned.filter(state=FitState.READY).defer("code", "report")
    in_use = [each.pk for each in built.exclude(promotions=None) if is_in_use(user, each)]
    return DependentModels(in_use, list(built.exclude(pk__in=in_use).values_list("pk", flat=True)))


def concerns(group: Group) -> list[str]:
    """Why a group needs attention, the gravest first."""
    found, check = [], group.latest_check
    if group.withdrawn:
        found.append(
            f"Model {group.withdrawn.pk} is no longer in use: it learned from a snapshot that is "
            "now private."
        )
    if check and check.problem:
        found.append(f"The model in use cannot read {check.snapshot}. {check.problem}")
    if check and check.holds is False:
        found.append(f"The model in use did worse than promised on {check.snapshot}.")
    if group.challenger and group.challenger.verdict == "better":
        found.append("A challenger is clearly better, and waits to be promoted.")
    if group.challenger and group.challenger.model.state == FitState.FAILED:
        found.append("The challenger could not be built.")
    if check and check.drifted:
        found.append(f"{check.snapshot} has drifted in {listed(check.drifted)}.")
    return found


def groups_needing_attention(user: User) -> list[tuple[Group, list[str]]]:
    promoted = FittedModel.objects.visible_to(user).exclude(promotions=None)
    named = Dataset.objects.filter(pk__in=promoted.values("dataset")).values_list("group", "name")
    groups = (Group.named(user, name) for name in sorted({group or own for group, own in named}))
    return [(group, found) for group in groups if (found := concerns(group))]
