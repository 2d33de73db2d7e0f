"""The files that commands write: checked before the work, and not lost after it."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import click

import autogrd


def _writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path is None:
        return None
    path = path.expanduser()
    try:
        tempfile.NamedTemporaryFile(dir=path.parent, prefix=path.name).close()
    except OSError as error:
        raise click.BadParameter(f"{str(path)!r} cannot be written: {error.strerror}.") from None
    return path


OUTPUT: dict[str, Any] = {
    "type": click.Path(dir_okay=False, path_type=Path),
    "callback": _writable,
}


def save_model(model: "autogrd.Model", path: Path) -> Path:
    """Return where it was saved. A model may have taken an hour, so a failed write is not the end.

    At a terminal, the user can free some space or name another path. A script gets the error, and
    the model in the temporary folder if it fits there.
    """
    while True:
        try:
            model.save(path)
        except OSError as error:
            if not sys.stdin.isatty():
                _keep_a_copy(model, path.name)
                raise
            click.echo(f"{path} cannot be written: {error.strerror}.", err=True)
            question = "Free some space and press Enter, or give another path"
            path = Path(click.prompt(question, default=str(path), err=True))
        else:
            return path


def write_text(path: Path, text: str) -> None:
    try:
        path.write_text(text, "utf-8")
    except OSError as error:  # a failed write, unlike a failed open, does not name the file
        raise OSError(error.errno, error.strerror, str(path)) from None


def _keep_a_copy(model: "autogrd.Model", name: str) -> None:
    try:
        copy = Path(tempfile.mkdtemp(prefix="autogrd-"), name)
        model.save(copy)
    except OSError as error:
        click.echo(f"The temporary folder cannot hold the model: {error.strerror}.", err=True)
    else:
        click.echo(f"The model is kept as {copy}.", err=True)
