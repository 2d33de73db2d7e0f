"""A protocol, in words for a page."""

import re
from weakref import WeakKeyDictionary

from autogrd_kb.imports.models import Import
from autogrd_kb.imports.protocols import FILE_PROTOCOL, FILE_SERIES, is_default
from autogrd_kb.portal.access import Request
from ranking.runner.run import PROTOCOL

_OF_THE_RUNNER = re.compile(rf"{PROTOCOL}\d*(?:-(group|time))?")
_SPLITS = {None: "shuffled rows", "group": "whole groups of rows", "time": "rows in time order"}
_file_names: WeakKeyDictionary[Request, dict[str, str]] = WeakKeyDictionary()


def protocol_meaning(protocol: str) -> str:
    """A clause to follow its name, or nothing if a person named it."""
    if found := _OF_THE_RUNNER.fullmatch(protocol):
        rows = _SPLITS[found[1]]
        return f": the workers' cross-validation on {rows}, whose folds client.splitter gives"
    return ", which stands for results that came without one" if is_default(protocol) else ""


def protocol_title(protocol: str, request: Request) -> str:
    """Release 1.1 stored a file's digest as its protocol. The file's name is shown in its place."""
    if not protocol.startswith(FILE_SERIES):
        return protocol
    if request not in _file_names:
        imports = Import.objects.visible_to(request.user).filter(series__startswith=FILE_SERIES)
        _file_names[request] = dict(imports.values_list("series", "name"))
    name = _file_names[request].get(protocol)
    return FILE_PROTOCOL + name if name else protocol
