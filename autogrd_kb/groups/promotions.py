"""Put a model in use."""

from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.accounts.rights import require_contributor
from autogrd_kb.fits.builds import require_built
from autogrd_kb.fits.models import FittedModel
from autogrd_kb.groups.group import Group
from autogrd_kb.groups.models import REASON_LENGTH, Promotion
from autogrd_kb.groups.watch import needs_check, queue_watch
from ranking.vocabulary.errors import InputError


@transaction.atomic
def promote(user: User | None, fitted: FittedModel, reason: str = "") -> Promotion:
    """Promoting the model in use changes nothing, so a request may safely be sent twice."""
    require_contributor(user)
    require_built(fitted)
    if len(reason) > REASON_LENGTH:
        raise InputError(f"A reason may have {REASON_LENGTH:,} characters. Link to a longer text.")
    group = Group.of_model(user, fitted).locked()
    if fitted.dataset not in group.members:
        raise InputError(f"{fitted.dataset} is in no group. Give it one, and promote this again.")
    if fitted == group.in_use:
        return group.promotions[0]
    if fitted not in group.eligible_models:
        raise InputError(
            f"Model {fitted.pk} learned from a private dataset, which not all who see the group "
            "may see. Share that dataset, or build the group's model again."
        )
    promotion = Promotion.objects.create(
        model=fitted, author=user, reason=reason.strip(), in_private=not group.is_shared
    )
    audit.record(user, Action.MODEL_PROMOTED, fitted, dataset_id=fitted.dataset_id)
    group = group.locked()
    for snapshot in group.members:
        if needs_check(group, snapshot):
            queue_watch(snapshot)
    return promotion
