"""Frozen dataclasses of arrays, to bytes and back, without pickle.

The format is a NumPy `.npz` archive: numbered arrays, and `index`, the UTF-8 JSON of the object.
In it `{"array": n}` stands for an array, and `{"type": name, "fields": {…}}` for a dataclass. Only
the classes that the caller lists can be made, and a field added later must have a default.
"""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any

import numpy as np

FORMAT = 2

Makers = Mapping[str, Callable[..., Any]]  # by the name of a stored class


def dumps(value: Any, classes: Mapping[str, type]) -> bytes:
    """`classes` are by the names under which they are stored."""
    names = {kind: name for name, kind in classes.items()}
    arrays: dict[str, Any] = {}
    numbers: dict[object, int] = {}  # equal arrays are stored once

    def encode(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            number = numbers.setdefault((item.dtype, item.shape, item.tobytes()), len(numbers))
            arrays[str(number)] = item
            return {"array": number}
        if is_dataclass(item):
            values = {field.name: encode(getattr(item, field.name)) for field in fields(item)}
            return {"type": names[type(item)], "fields": values}
        if isinstance(item, Enum):
            return {"type": names[type(item)], "fields": {"value": item.value}}
        if isinstance(item, Mapping):
            return {"mapping": {key: encode(entry) for key, entry in item.items()}}
        if isinstance(item, tuple | list):
            return [encode(entry) for entry in item]
        return item.item() if isinstance(item, np.generic) else item

    index = json.dumps({"format": FORMAT, "value": encode(value)}).encode()
    buffer = io.BytesIO()
    np.savez_compressed(buffer, index=np.frombuffer(index, np.uint8), **arrays)
    return buffer.getvalue()


def loads(data: bytes, classes: Makers, upgrades: Mapping[int, Makers] = {}) -> Any:
    """`upgrades` says, for an earlier format, what to make of the classes that have changed."""
    known = dict(classes)
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:

        def decode(item: Any) -> Any:
            match item:
                case {"array": number}:
                    return archive[str(number)]
                case {"type": name, "fields": values}:
                    return known[name](**{key: decode(entry) for key, entry in values.items()})
                case {"mapping": entries}:
                    return {key: decode(entry) for key, entry in entries.items()}
                case list():
                    return tuple(map(decode, item))
            return item

        index = json.loads(archive["index"].tobytes())
        if index["format"] > FORMAT:
            raise ValueError(f"format {index['format']} is newer than this version reads")
        known |= upgrades.get(index["format"], {})
        return decode(index["value"])
