"""A model as data. A catalogue entry, a library's settings and a team's pipeline are all one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ranking.catalogue.calls import Call, build, names_in
from ranking.catalogue.columns import Columns, preparation
from ranking.catalogue.custom.selectors import for_parsed_frames
from ranking.catalogue.libraries import package_for
from ranking.catalogue.packages import install_command

__all__ = ["Abilities", "Columns", "Recipe", "build"]

_ALWAYS_INSTALLED = ("lightgbm", "scipy", "sklearn", "xgboost")


@dataclass(frozen=True)
class Abilities:
    """What a recipe declares that it can do. The defaults are those of any estimator."""

    weights: bool = True  # it takes `sample_weight`
    early_stopping: bool = False  # it is an `EarlyStopping` booster, which keeps to a deadline
    losses: tuple[str, ...] = ()  # that it can train on, given as `loss` and `loss_parameter`
    monotone: bool = False  # it takes constraints, as `monotone`


@dataclass(frozen=True)
class Recipe:
    model: Call
    columns: Columns = Columns.RAW
    abilities: Abilities = field(default=Abilities(), compare=False)

    def steps(self) -> list[tuple[str, Any]]:
        """The pipeline's steps after the parser, from the typed frame to a prediction."""
        return [("encode", preparation(self.columns)), ("model", for_parsed_frames(self.model))]

    @cached_property
    def packages(self) -> tuple[str, ...]:
        """The top-level packages that building it imports, apart from this one and its basis."""
        named = map(package_for, names_in(self.steps()))
        return tuple(sorted({"sklearn", *named} - {"ranking", "builtins", "numpy", "pandas"}))

    @property
    def extras(self) -> tuple[str, ...]:
        """Those of its packages that do not come with this one."""
        return tuple(each for each in self.packages if each not in _ALWAYS_INSTALLED)

    @property
    def install_command(self) -> str | None:
        """What to run first, if this machine lacks one of the packages."""
        return install_command(self.packages)

    def for_class_codes(self, classes: Sequence[str]) -> "Recipe":
        """The same model for a target of positions in `classes`, as the runner has it.

        Class weights for other labels are left alone, so `{0: 1, 1: 7}` suits any two classes.
        """
        codes = {label.casefold(): code for code, label in enumerate(classes)}

        def translate(value: Any, keyword: str = "") -> Any:
            match value:
                case Call(maker, arguments, keywords):
                    named = {name: translate(entry, name) for name, entry in keywords.items()}
                    return Call(maker, translate(arguments), named)
                case list() | tuple():
                    return type(value)(map(translate, value))
                case dict() if keyword in ("class_weight", "class_weights"):
                    found = [codes.get(str(key).casefold().removesuffix(".0")) for key in value]
                    return value if None in found else dict(zip(found, value.values(), strict=True))
            return value

        return replace(self, model=translate(self.model))
