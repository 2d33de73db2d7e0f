"""Pieces of the pandas code that reads a user's file. Their text enters only through `repr`."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

from ranking.tables.formats.encoding import Text
from ranking.tables.formats.packing import File
from ranking.tables.source import LoaderNeeds

_WIDTH = 92
_SUFFIXES = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zip": "zip", ".zst": "", ".tar": ""}
_MODULES = {"gzip": "gzip", "bz2": "bz2", "xz": "lzma"}


def call(function: str, first: str, keywords: Mapping[str, str]) -> str:
    """`frame = function(first, keyword=value)`, on one line if it fits."""
    arguments = [first, *(f"{name}={value}" for name, value in keywords.items())]
    line = f"frame = {function}({', '.join(arguments)})"
    if len(line) <= _WIDTH:
        return line
    return "\n".join([f"frame = {function}(", *(f"    {text}," for text in arguments), ")"])


def list_of(items: Sequence[object], indent: int = 0) -> str:
    if len(text := repr(list(items))) <= _WIDTH - 24 - indent:
        return text
    lines = [""]
    for item in map(repr, items):
        if lines[-1] and len(lines[-1]) + len(item) > _WIDTH - indent - 6:
            lines.append("")
        lines[-1] += f" {item},"
    margin = " " * indent
    return "\n".join(["[", *(f"{margin}   {line}" for line in lines), f"{margin}]"])


def names_of(names: Sequence[str]) -> str:
    if list(names) == [f"column_{place + 1}" for place in range(len(names))]:
        return f"[f'column_{{n}}' for n in range(1, {len(names) + 1})]"
    return list_of(names, 4)


def text_keywords(needs: LoaderNeeds) -> dict[str, str]:
    keywords = {}
    if needs.as_text:
        keywords["dtype"] = f"dict.fromkeys({list_of(needs.as_text, 4)}, 'str')"
    if needs.missing:
        keywords["na_values"] = list_of(needs.missing, 4)
    if needs.keep_words:
        keywords["keep_default_na"] = "False"
    return keywords


def compression_keyword(file: File, name: str) -> dict[str, str]:
    """Empty if pandas infers the right compression from the name."""
    inferred = _SUFFIXES.get(PurePath(name).suffix.lower())
    return {} if inferred == file.compression else {"compression": repr(file.compression)}


def binary_file(file: File, name: str) -> tuple[list[str], str]:
    """Imports, and an expression for the unpacked bytes that pandas accepts as a file."""
    if file.compression is None:
        return [], repr(name)
    if file.compression == "zip":
        return ["import zipfile"], f"zipfile.ZipFile({name!r}).open({file.member!r})"
    module = _MODULES[file.compression]
    return [f"import {module}"], f"{module}.open({name!r})"


def text_file(text: Text, name: str) -> tuple[list[str], str]:
    """Imports, and an expression that opens the file as text."""
    encoding = "utf-8-sig" if text.encoding == "utf-8" else text.encoding
    imports, stream = binary_file(text.file, name)
    if not imports:
        return [], f"open({stream}, encoding={encoding!r})"
    return ["import io", *imports], f"io.TextIOWrapper({stream}, encoding={encoding!r})"
