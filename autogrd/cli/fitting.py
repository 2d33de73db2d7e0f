"""The commands that build a model."""

from pathlib import Path
from typing import Any

import click

import autogrd
from autogrd.cli import options
from autogrd.cli.output import OUTPUT, save_model, write_text
from ranking.fitting.report import DEFAULT_BUDGET


def _signs(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    known = {"1": 1, "+1": 1, "-1": -1}
    return {
        name: known.get(sign, sign) for name, sign in options.pairs(context, option, given).items()
    }


def model_options(command: Any) -> Any:
    """Those that a fit here and a fit on the server share."""
    shared = [
        click.option("--holdout", metavar="FILE", help="Labelled rows to report the score on."),
        click.option("--exposure", metavar="COLUMN", help="What the target is in proportion to."),
        click.option(
            "--monotone",
            metavar="COLUMN=SIGN",
            multiple=True,
            callback=_signs,
            help="Predictions only rise (1) or fall (-1) with it. Repeatable.",
        ),
        click.option("--quantile", type=float, metavar="SHARE", help="Predict this quantile."),
        click.option(
            "--include", metavar="NAME", multiple=True, help="Also try this entry or library."
        ),
    ]
    for option in reversed(shared):
        command = option(command)
    return command


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--output", "-o", required=True, metavar="MODEL", help="Where to save it.", **OUTPUT)
@click.option(
    "--metric", metavar="NAME", help="[default: accuracy, balanced if a class is rare; or rmse]"
)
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
@model_options
@click.option("--interpretable", is_flag=True, help="One model that a person can read.")
@click.option("--family", "families", metavar="NAME", multiple=True, help="Only these. Repeatable.")
@click.option("--code", metavar="PATH", help="Also write the Python that builds it.", **OUTPUT)
@options.as_json
@options.quiet
@options.reading
def fit(
    files: tuple[str, ...],
    output: Path,
    code: Path | None,
    as_json: bool,
    quiet: bool,
    **given: Any,
) -> None:
    """Build the best model for a table, and save it.

    Several files are the table's snapshots, oldest first.
    Ctrl-C ends the search, and saves the best model so far.

    \b
    Example:
      autogrd fit churn.csv --target cancelled --metric f1 --output churn.autogrd
    """
    options.require_target(given)
    _require_apart([*files, given["holdout"]], [output, code])
    model = autogrd.fit(files, progress=not quiet, **given)
    output = save_model(model, output)
    if code:
        write_text(code, model.code())
    _show(model, output, as_json)


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--output", "-o", required=True, metavar="MODEL", help="Where to save it.", **OUTPUT)
@options.as_json
@options.spelling
def refit(model: str, file: str, output: Path, as_json: bool, **given: Any) -> None:
    """Train a model's members on new rows, with its weights and no search.

    \b
    Example:
      autogrd refit march.autogrd april.csv --output april.autogrd
    """
    _require_apart([file], [output])
    refitted = autogrd.load(model).refit(file, **given)
    _show(refitted, save_model(refitted, output), as_json)


def _require_apart(tables: list[str | None], outputs: list[Path | None]) -> None:
    read = {Path(each).resolve() for each in tables if each}
    written = [path.resolve() for path in outputs if path]
    if read.intersection(written):
        raise click.UsageError("That would overwrite the table. Name another file.")
    if len(set(written)) < len(written):
        raise click.UsageError("The code would overwrite the model. Name another file.")


def _show(model: "autogrd.Model", output: Path, as_json: bool) -> None:
    if as_json:
        options.print_json(model.to_json())
    else:
        click.echo(f"{model}\n\nSaved as {output}.")
