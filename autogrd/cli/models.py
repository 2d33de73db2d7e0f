"""Commands that use a saved model."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import click

import autogrd
from autogrd import text
from autogrd.cli import options
from autogrd.cli.garbage_collection import never_collected
from autogrd.options import reading_from
from ranking.vocabulary.errors import InputError

if TYPE_CHECKING:
    from ranking.fitting.predictor import Predictor
    from ranking.tables import ReadOptions

_keep = click.option(
    "--keep",
    metavar="COLUMN",
    multiple=True,
    help="Print the identifiers and this column, or 'line' for the file's line. Repeatable.",
)


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--probabilities", is_flag=True, help="Add a column for each class.")
@click.option(
    "--interval", "coverage", type=float, metavar="SHARE", help="Add bounds that cover this share."
)
@click.option(
    "--reasons", type=click.IntRange(0), default=0, metavar="N", help="Add each row's top reasons."
)
@_keep
@options.spelling
def predict(
    model: str,
    file: str,
    probabilities: bool,
    coverage: float | None,
    reasons: int,
    keep: tuple[str, ...],
    **given: Any,
) -> None:
    """Print a model's predictions as CSV: a header, then a line for each row, in order.

    The file may be of any length. Warnings go to standard error.

    \b
    Example:
      autogrd predict churn.autogrd customers.csv --keep customer_id > predictions.csv
    """
    with never_collected():
        from ranking.fitting.predictions import write_csv

    with _opened(model, given) as (fitted, reading), _printed_when_complete() as output:
        if probabilities and not fitted.report.classes:
            raise click.UsageError("This is a regression model, so it has no probabilities.")
        pieces = fitted.rows(file, reading, keep=keep or None, warn=_warn)
        more: dict[str, Any] = {"coverage": coverage, "reasons": reasons}
        list(write_csv(fitted, pieces, output, probabilities=probabilities, **more))


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--label", metavar="CLASS", help="[default: the positive class, or the predicted]")
@click.option("--background", metavar="FILE", help="Rows to compare with. A few dozen suffice.")
@_keep
@options.spelling
def explain(
    model: str,
    file: str,
    label: str | None,
    background: str | None,
    keep: tuple[str, ...],
    **given: Any,
) -> None:
    """Print each row's reasons as CSV: a baseline and the columns, which sum to its prediction.

    \b
    Example:
      autogrd explain churn.autogrd customers.csv --keep customer_id > reasons.csv
    """
    from ranking.fitting.explanation import Explainer
    from ranking.fitting.labelled_rows import joined_features
    from ranking.fitting.predictions import with_keys

    with _opened(model, given) as (fitted, reading), _printed_when_complete() as output:
        others = (
            joined_features(fitted.rows(background, reading, warn=_warn)) if background else None
        )
        explainer = Explainer(fitted, others)
        for number, piece in enumerate(fitted.rows(file, reading, keep=keep or None, warn=_warn)):
            frame = with_keys(piece, explainer.explain(piece.features, label))
            frame.to_csv(output, header=not number, index=False, lineterminator="\n")


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--metric", metavar="NAME", help="[default: the model's own]")
@click.option("--weight-column", metavar="COLUMN", help="[default: the model's own]")
@options.as_json
@options.spelling
def evaluate(
    model: str,
    file: str,
    metric: str | None,
    weight_column: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Score a model on rows that hold the target, and tell whether its promise holds.

    \b
    Example:
      autogrd evaluate churn.autogrd march.csv
    """
    from ranking.fitting import evaluation

    with _opened(model, given) as (fitted, reading):
        rows = fitted.labelled_rows(file, reading, sample_weight=weight_column, warn=_warn)
        found = evaluation.evaluate(fitted, rows, metric)
    scores = [(name, text.number(value)) for name, value in found.metrics.items()]
    words = text.page(text.paragraph(str(found)), text.table(["Metric", "Score"], scores))
    options.show(found, as_json, words)


@click.command()
@click.argument("model")
@click.argument("file")
@options.as_json
@options.spelling
def drift(model: str, file: str, as_json: bool, **given: Any) -> None:
    """List the columns that have moved from the training rows, the most important first.

    \b
    Example:
      autogrd drift churn.autogrd customers.csv
    """
    from ranking.fitting.drift import drift
    from ranking.fitting.labelled_rows import joined_features

    with _opened(model, given) as (fitted, reading):
        found = drift(fitted, joined_features(fitted.rows(file, reading, warn=_warn)))
    shown = [each for each in found if each.flagged or as_json]
    columns = ["column", "kind", "size", "importance", "detail"]
    options.print_records(shown, columns, as_json, "No column has moved from the training rows.")


@click.command()
@click.argument("model")
@click.option("--set", "value", type=float, metavar="PROBABILITY", help="Use this threshold.")
@click.option("--precision", type=float, metavar="SHARE", help="Find one for this precision.")
@click.option("--recall", type=float, metavar="SHARE", help="Find one for this recall.")
@click.option(
    "--costs", type=(float, float), metavar="FALSE_ALARM MISS", help="Find the cheapest one."
)
@click.option("--rows", metavar="FILE", help="Labelled rows. [default: out-of-fold predictions]")
@click.option("--dry-run", is_flag=True, help="Leave the model's file as it is.")
@options.as_json
@options.spelling
def threshold(
    model: str, value: float | None, rows: str | None, dry_run: bool, as_json: bool, **given: Any
) -> None:
    """Show a model's threshold and its lift by decile, or save the model with another threshold.

    \b
    Example:
      autogrd threshold churn.autogrd --costs 5 200
    """
    from ranking.fitting import storage
    from ranking.fitting.thresholds import TradeOff, set_threshold

    aims = {name: given.pop(name) for name in ("precision", "recall", "costs")}
    if (changes := sum(each is not None for each in (value, *aims.values()))) > 1:
        raise click.UsageError("Give only one of --set, --precision, --recall and --costs.")
    with _opened(model, given) as (fitted, reading):
        if value is not None:
            set_threshold(fitted, value)
        record, words = dict[str, Any](threshold=value), [f"The threshold is {value}."]
        if value is None or rows or fitted.out_of_fold:  # a file of release 1.1 can still be set
            labelled = fitted.labelled_rows(rows, reading, warn=_warn) if rows else None
            trade_off = TradeOff(fitted, labelled)
            if changes and value is None:
                set_threshold(fitted, point := trade_off.tune(**aims))
            else:
                present = fitted.report.threshold
                point = trade_off.at(0.5 if present is None else present)
            deciles = [asdict(each) for each in trade_off.deciles()]
            record = asdict(point) | {"deciles": deciles}
            header = [name.replace("_", " ").capitalize() for name in deciles[0]]
            cells = [
                [n, count, *map(text.number, rest)] for n, count, *rest in map(dict.values, deciles)
            ]
            words = [text.paragraph(str(point)), text.table(header, cells)]
    if changes and not dry_run:
        storage.save(fitted, Path(model).expanduser())
        words.append(f"Saved in {model}.")
    if as_json:
        options.print_json(record)
    else:
        click.echo(text.page(*words))


@click.command()
@click.argument("model")
@click.option("--standalone", is_flag=True, help="Define the parts too, and import none of ours.")
def code(model: str, standalone: bool) -> None:
    """Print the Python that builds a model.

    \b
    Example:
      autogrd code churn.autogrd
    """
    click.echo(autogrd.load(model).code(standalone), nl=False)


@click.command("to-mlflow")
@click.argument("model")
@click.argument("folder")
def to_mlflow(model: str, folder: str) -> None:
    """Write a model as a folder that MLflow loads and serves.

    \b
    Example:
      autogrd to-mlflow churn.autogrd churn-mlflow
    """
    autogrd.load(model).to_mlflow(folder)
    click.echo(f"Saved in {folder}.")


@contextmanager
def _opened(model: str, given: dict[str, Any]) -> Iterator[tuple["Predictor", "ReadOptions"]]:
    with never_collected():
        from ranking.fitting import storage
        from ranking.tables import ReadOptions

        fitted = storage.load(Path(model).expanduser(), model)
    try:
        yield fitted, ReadOptions(**reading_from(None, None, given))
    except InputError as error:
        raise InputError(_with_flags(str(error))) from None


@contextmanager
def _printed_when_complete() -> Iterator[IO[bytes]]:
    """Nothing is printed before the last row is read, since a column may yet be refused."""
    with tempfile.TemporaryFile() as output:
        yield output
        output.seek(0)
        # As bytes: a label must not lose letters to the terminal's encoding.
        shutil.copyfileobj(output, sys.stdout.buffer)


def _warn(message: str) -> None:
    click.echo(f"Warning: {_with_flags(message)}", err=True)


def _with_flags(message: str) -> str:
    """The library's messages name options as Python does."""
    message = message.replace("`day_first` to true or false", "--day-first or --month-first")
    message = message.replace("`header` to false", "--no-header")
    flags = "decimal|sheet|missing|encoding|delimiter|header|metric|label|background|rows"
    return re.sub(f"`({flags})`", r"--\1", message)
