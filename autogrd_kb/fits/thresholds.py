"""Choose and save the threshold of a stored model of two classes."""

from functools import partial
from typing import TYPE_CHECKING

from django.core.exceptions import PermissionDenied
from django.db import transaction

from autogrd_kb.accounts import audit
from autogrd_kb.accounts.models import Action, User
from autogrd_kb.fits.model_files import keep_model, load, loaded
from autogrd_kb.fits.models import FittedModel
from ranking.vocabulary.errors import InputError

if TYPE_CHECKING:
    from ranking.fitting.thresholds import OperatingPoint, TradeOff


def trade_off(fitted: FittedModel) -> "TradeOff":
    from ranking.fitting.thresholds import TradeOff

    model = loaded(fitted)
    model.require(model.out_of_fold, "tuning a threshold")
    return TradeOff(model)


def operating_point(
    fitted: FittedModel,
    threshold: float | None = None,
    precision: float | None = None,
    recall: float | None = None,
    false_alarm: float | None = None,
    miss: float | None = None,
) -> "OperatingPoint":
    """What to expect of the threshold that meets one aim or, with none, of the model's own."""
    costs = None if false_alarm is None and miss is None else (false_alarm, miss)
    if costs and None in costs:
        raise InputError("Give both costs: that of a false alarm, and that of a miss.")
    if sum(each is not None for each in (threshold, precision, recall, costs)) > 1:
        raise InputError("Give only one of a threshold, a precision, a recall and the two costs.")
    if (precision, recall, costs) != (None, None, None):
        return trade_off(fitted).tune(precision, recall, costs)
    own = fitted.report.get("threshold")
    return trade_off(fitted).at(next(each for each in (threshold, own, 0.5) if each is not None))


def save_threshold(user: User | None, fitted: FittedModel, threshold: float) -> None:
    """The model's file, code, report and later predictions all follow it."""
    from ranking.fitting.thresholds import set_threshold

    if not fitted.can_be_changed_by(user):
        raise PermissionDenied(
            "Only the person who built a model, its dataset's owner or an admin can change it."
        )
    model, earlier = load(fitted), fitted.file.name or ""
    set_threshold(model, threshold)
    keep_model(fitted, model)
    changed = {name: getattr(fitted, name) for name in ("file", "file_size", "report", "code")}
    with transaction.atomic():
        if not FittedModel.objects.filter(pk=fitted.pk, file=earlier).update(**changed):
            fitted.file.delete(save=False)
            raise InputError("The model has just been changed or deleted. Look at it again.")
        detail = f"To {threshold:.4g}"
        audit.record(user, Action.THRESHOLD_SET, fitted, detail, dataset_id=fitted.dataset_id)
        transaction.on_commit(partial(fitted.file.storage.delete, earlier), robust=True)
