"""What a model that was pickled with release 1.1 names. Nothing else uses this module."""

from typing import Any

from ranking.fitting.learned_levels import with_learned_levels
from ranking.fitting.predictor import Predictor


class Fitted(Predictor):
    def __setstate__(self, state: dict[str, Any]) -> None:
        layout = with_learned_levels(state["layout"], state["blend"])
        super().__init__(layout, state["blend"], state["report"], state["code"])
        self.sample = state.get("examination", state.get("sample"))
