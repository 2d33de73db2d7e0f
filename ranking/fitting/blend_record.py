"""How members did together on one table: enough to tell what each adds to any blend of the others.

It holds no row. A squared error is a quadratic in the blend's weights, so the losses of pairs fix
it exactly. For another loss, that quadratic is an interpolation.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class BlendRecord:
    members: tuple[str, ...]
    # Of the even mean of each two members, as a share of the constant guess's loss.
    losses: tuple[tuple[float, ...], ...]
    seconds: tuple[float, ...]
    is_squared: bool  # the loss is the squared error, and not the log loss
    dropped: tuple[str, ...] = ()  # others, which added nothing on their first folds

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        members, seconds, dropped = (tuple(data[key]) for key in ("members", "seconds", "dropped"))
        return cls(members, tuple(map(tuple, data["losses"])), seconds, data["is_squared"], dropped)
