"""Options that several commands share."""

import json
from collections.abc import Callable
from typing import Any

import click

from ranking.tasks import Task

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
    for text in given:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} is not {option.metavar}.")
    return dict(text.rsplit("=", 1) for text in given)


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=2))


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
quiet = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
url = click.option("--url", help="The server, if not AUTOGRD_URL or that of `autogrd login`.")
task = click.option(
    "--task",
    type=click.Choice([task.value for task in Task], case_sensitive=False),
    help="Inferred from the target if not given.",
)
reading = _all_of(
    click.option("--target", metavar="COLUMN", help="The column to predict, or 'last'."),
    task,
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
    click.option("--delimiter", metavar="CHARACTER", help="What separates the cells."),
    click.option("--encoding", metavar="NAME", help="Such as utf-8 or cp1252."),
    click.option("--header/--no-header", default=None, help="Whether the first row holds names."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--day-first/--month-first", default=None, help="How to read 01/02/2025."),
    click.option("--sheet", metavar="NAME", help="The sheet of a workbook."),
    click.option(
        "--missing", metavar="TEXT", multiple=True, help="Also means missing. Repeatable."
    ),
)
