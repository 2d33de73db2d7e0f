"""Progress on stderr: a bar for a person, and a line for each stage in a log."""

import sys
from typing import Self

from tqdm import tqdm


class Progress:
    def __init__(self, title: str, shown: bool = True) -> None:
        self._title, self._stage = title, ""
        watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._logged = shown and not watched
        self._bar = tqdm(
            desc=title,
            total=1.0,
            leave=False,
            disable=not (shown and watched),
            bar_format="{desc} {percentage:3.0f}%|{bar:24}| {elapsed}{postfix}",
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.close()

    def update(self, share_done: float, stage: str) -> None:
        if self._logged and stage != self._stage:
            print(f"{self._title}: {stage}", file=sys.stderr, flush=True)
        self._stage = stage
        self._bar.n = share_done
        self._bar.set_postfix_str(stage)
