"""A protocol, in words for a page."""

from autogrd_kb.imports.protocols import is_default
from ranking.runner.run import PROTOCOL

_OF_THE_RUNNER = {
    PROTOCOL: "shuffled rows",
    f"{PROTOCOL}-group": "whole groups of rows",
    f"{PROTOCOL}-time": "rows in time order",
}


def protocol_meaning(protocol: str) -> str:
    """A clause to follow its name, or nothing if a person named it."""
    if rows := _OF_THE_RUNNER.get(protocol):
        return f": the workers' cross-validation on {rows}, whose folds client.splitter gives"
    return ", which stands for results that came without one" if is_default(protocol) else ""
