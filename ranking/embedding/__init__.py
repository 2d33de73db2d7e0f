"""The AutoGRD embedding (Cohen-Shapira, Rokach, Shapira, Katz and Vainshtein, CIKM 2019).

`inputs` → `forest` → `graph` → `orbits` → `gcm`, joined by `pipeline`.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ranking.embedding.pipeline import embed, warm_up

__all__ = ["embed", "warm_up"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `gcm` and `meaning` can be had without numba.
    if name in __all__:
        from ranking.embedding import pipeline

        return getattr(pipeline, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
