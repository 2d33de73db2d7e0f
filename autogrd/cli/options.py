"""The options that several commands share, and what they do."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import click

from autogrd import text
from ranking.vocabulary.tasks import Task

TASKS = click.Choice([task.value for task in Task], case_sensitive=False)

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def _all_of(*options: Decorator) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def pairs(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    """The values of a repeated NAME=VALUE option."""
    for pair in given:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not {option.metavar}.")
    return dict(pair.rsplit("=", 1) for pair in given)


def require_target(given: dict[str, Any]) -> None:
    if given["target"] is None:
        raise click.UsageError("Name the column to predict with --target.")


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2))


def show(record: Any, as_json: bool, words: object) -> None:
    """Print a dataclass as JSON, or else these words about it."""
    click.echo(json.dumps(asdict(record), indent=2) if as_json else words)


def print_records(records: Sequence[Any], columns: Sequence[str], as_json: bool, none: str) -> None:
    if as_json:
        print_json([asdict(record) for record in records])
    else:
        rows = [[_cell(getattr(record, column)) for column in columns] for record in records]
        click.echo(text.table([column.title() for column in columns], rows) or none)


def _cell(value: Any) -> Any:
    if isinstance(value, float):
        return text.number(value)
    return ", ".join(value) if isinstance(value, tuple) else value


def is_passing_through(context: click.Context) -> bool:
    """Whether a group only leads to its subcommand. Its own options would then be ignored."""
    subcommand = context.invoked_subcommand
    if subcommand and any(was_given(context, name) for name in context.params):
        raise click.UsageError(f"Put the options after '{subcommand}'.")
    return subcommand is not None


def was_given(context: click.Context, name: str) -> bool:
    return context.get_parameter_source(name) == click.core.ParameterSource.COMMANDLINE


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
quiet = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
url = click.option("--url", help="The server, if not AUTOGRD_URL or that of `autogrd login`.")
DIALECT = ("delimiter", "encoding", "decimal", "sheet")
dialect = _all_of(
    click.option("--delimiter", metavar="CHARACTER", help="What separates the cells."),
    click.option("--encoding", metavar="NAME", help="Such as utf-8 or cp1252."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
)
spelling = _all_of(
    dialect,
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2025."),
    click.option(
        "--missing", metavar="TEXT", multiple=True, help="Also means missing. Repeatable."
    ),
)
reading = _all_of(
    click.option("--target", metavar="COLUMN", help="The column to predict, or 'last'."),
    click.option("--task", type=TASKS, help="Inferred from the target if not given."),
    click.option(
        "--column-type",
        "column_types",
        metavar="COLUMN=TYPE",
        multiple=True,
        callback=pairs,
        help="numeric, boolean, categorical, date, or ignore. Repeatable.",
    ),
    click.option("--positive-class", metavar="LABEL", help="Of two classes, the one of interest."),
    click.option("--time-column", metavar="COLUMN", help="Score on later rows than are fitted."),
    click.option("--group-column", metavar="COLUMN", help="Keep each group's rows in one fold."),
    click.option(
        "--split",
        type=click.Choice(["auto", "random"]),
        help="`random` shuffles the folds even of dated or repeated rows.",
    ),
    spelling,
)
