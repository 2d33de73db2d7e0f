"""How free text splits into tokens, also where no spaces stand between its words."""

import re
from collections.abc import Iterable
from itertools import islice

# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese are written without spaces.
UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uff66-\uff9f"


def tokenisation(texts: Iterable[str]) -> tuple[str, int]:
    """The pattern of a token, and how many in a row to count as one term.

    Words and their pairs; or, where words run together, characters and their short sequences.
    """
    chunks = " ".join(text[:1000] for text in islice(texts, 1000)).split()
    size = sum(map(len, chunks))
    runs = [count for chunk in chunks if (count := len(re.findall(f"[{UNSPACED}]", chunk)))]
    if sum(runs) > max(4 * len(runs), size / 20):
        return rf"[{UNSPACED}]|[^\W{UNSPACED}]+|[!?]", 3
    if sum(len(run) for chunk in chunks for run in re.findall(r"[^\W\d]{20,}", chunk)) > size / 2:
        return r"\w|[!?]", 4
    return r"\w+|[!?]", 2
