"""Commands that build a model and use it: `fit` and `predict`."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import click

import autogrd
from autogrd.cli import options
from autogrd.options import reading_from
from ranking.fitting.report import DEFAULT_BUDGET
from ranking.vocabulary.errors import InputError


def _writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Found out before the fit, not after it."""
    if path and not os.access(path.resolve().parent, os.W_OK):
        raise click.BadParameter(f"The folder {str(path.parent)!r} is absent or cannot be written.")
    return path


_OUTPUT: dict[str, Any] = {
    "type": click.Path(dir_okay=False, path_type=Path),
    "callback": _writable,
}


@click.command()
@click.argument("file")
@click.option("--output", "-o", required=True, metavar="MODEL", help="Where to save it.", **_OUTPUT)
@click.option("--metric", metavar="NAME", help="[default: accuracy, or rmse for regression]")
@click.option(
    "--budget",
    default=float(DEFAULT_BUDGET),
    metavar="SECONDS",
    help="At most this long.",
    show_default=True,
)
@click.option("--threads", type=click.IntRange(1), metavar="N", help="[default: every core]")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Deals the folds.")
@click.option(
    "--weight-column", "sample_weight", metavar="COLUMN", help="What each row counts for."
)
@click.option("--interpretable", is_flag=True, help="One model that a person can read.")
@click.option("--family", "families", metavar="NAME", multiple=True, help="Only these. Repeatable.")
@click.option("--code", metavar="PATH", help="Also write the Python that builds it.", **_OUTPUT)
@options.as_json
@options.quiet
@options.reading
def fit(
    file: str, output: Path, code: Path | None, as_json: bool, quiet: bool, **given: Any
) -> None:
    """Build the best model for a table, and save it.

    Ctrl-C ends the search, and saves the best model so far.

    \b
    Example:
      autogrd fit churn.csv --target cancelled --metric f1 --output churn.autogrd
    """
    options.require_target(given)
    if Path(file).resolve() in [path.resolve() for path in (output, code) if path]:
        raise click.UsageError("That would overwrite the table. Name another file.")
    model = autogrd.fit(file, progress=not quiet, **given)
    model.save(output)
    if code:
        code.write_text(model.code(), "utf-8")
    if as_json:
        options.print_json(model.to_json())
    else:
        click.echo(f"{model}\n\nSaved as {output}.")


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@click.option(
    "--keep",
    metavar="COLUMN",
    multiple=True,
    help="Print the identifiers and this column, or 'line' for the file's line. Repeatable.",
)
@options.spelling
def predict(
    model: str, file: str, probabilities: bool, keep: tuple[str, ...], **given: Any
) -> None:
    """Print a model's predictions as CSV: a header, then a line for each row, in order.

    The file may be of any length. Warnings go to standard error.

    \b
    Example:
      autogrd predict churn.autogrd customers.csv --keep customer_id > predictions.csv
    """
    from ranking.fitting import storage
    from ranking.fitting.predictions import write_csv
    from ranking.tables import ReadOptions

    fitted = storage.load(Path(model).expanduser(), model)
    if probabilities and not fitted.report.classes:
        raise click.UsageError("This is a regression model, so it has no probabilities.")
    reading = ReadOptions(**reading_from(None, None, given))
    pieces = fitted.rows(file, reading, keep=keep or None, warn=_warn)
    # Nothing is printed before the last row is read, since a column may yet be refused.
    with tempfile.TemporaryFile() as output:
        try:
            list(write_csv(fitted, pieces, output, probabilities=probabilities))
        except InputError as error:
            raise InputError(_with_flags(str(error))) from None
        output.seek(0)
        # As bytes: a label must not lose letters to the terminal's encoding.
        shutil.copyfileobj(output, sys.stdout.buffer)


def _warn(message: str) -> None:
    click.echo(f"Warning: {_with_flags(message)}", err=True)


def _with_flags(message: str) -> str:
    """The library's messages name options as Python does."""
    message = message.replace("`day_first` to true or false", "--day-first or --month-first")
    message = message.replace("`header` to false", "--no-header")
    return re.sub("`(decimal|sheet|missing|encoding|delimiter|header)`", r"--\1", message)
