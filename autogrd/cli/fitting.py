"""The command that builds a model."""

import os
from pathlib import Path
from typing import Any

import click

import autogrd
from autogrd.cli import options
from ranking.fitting.report import DEFAULT_BUDGET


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
@click.option("--holdout", metavar="FILE", help="Labelled rows to report the score on.")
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
    tables = {Path(each).resolve() for each in (file, given["holdout"]) if each}
    if tables.intersection(path.resolve() for path in (output, code) if path):
        raise click.UsageError("That would overwrite the table. Name another file.")
    model = autogrd.fit(file, progress=not quiet, **given)
    model.save(output)
    if code:
        code.write_text(model.code(), "utf-8")
    if as_json:
        options.print_json(model.to_json())
    else:
        click.echo(f"{model}\n\nSaved as {output}.")
