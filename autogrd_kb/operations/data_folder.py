"""The folder in which one machine keeps its part of a knowledge base."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """`AUTOGRD_DATA_DIR`, or else the user's data folder. It is made if it is not there."""
    chosen = os.environ.get("AUTOGRD_DATA_DIR") or platformdirs.user_data_dir("autogrd")
    folder = Path(chosen).expanduser().absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def stored_secret_key(folder: Path) -> str:
    """The folder's secret key, made at first use."""
    path = folder / "secret-key"
    if not path.exists():
        # A link appears whole and never replaces a file, so racing processes agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()
