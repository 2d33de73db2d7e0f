"""`results`: listing stored results, correcting one, and telling its story."""

from typing import Any

import click

import autogrd
from autogrd.cli import options

_COLUMNS = ("id", "dataset", "algorithm", "metric", "value", "protocol", "submitter", "tags")
_id = click.argument("result", metavar="ID", type=click.IntRange(1))


@click.group(invoke_without_command=True)
@click.option("--dataset", metavar="NAME|ID", help="Only this dataset's.")
@click.option("--algorithm", metavar="NAME", help="Only this algorithm's.")
@click.option("--metric", metavar="NAME", help="Only those in this metric.")
@click.option("--tag", metavar="TAG", multiple=True, help="Only those with this. Repeatable.")
@click.option("--author", metavar="USER", help="Only this member's.")
@click.option("--since", metavar="DATE", help="From this day on, as in 2026-03-01.")
@click.option("--until", metavar="DATE", help="Up to this day.")
@click.option("--param", metavar="NAME=VALUE", multiple=True, help="Only with this. Repeatable.")
@click.option("--limit", type=click.IntRange(1), default=20, metavar="N", help="[default: 20]")
@options.url
@options.as_json
@click.pass_context
def results(context: click.Context, url: str | None, as_json: bool, **filters: Any) -> None:
    """List the newest results, or correct or annotate one.

    \b
    Examples:
      autogrd results --dataset churn --tag nightly --param max_depth=6
      autogrd results correct 4051 --value 0.87
    """
    if options.is_passing_through(context):
        return
    with autogrd.Client(url) as client:
        found = client.evaluations(**filters)
    options.print_records(found, _COLUMNS, as_json, "There are no such results.")


@results.command()
@_id
@click.option("--value", type=float, required=True, help="The right score.")
@click.option("--note", metavar="TEXT", help="What was wrong.")
@options.url
@options.as_json
def correct(result: int, value: float, note: str | None, url: str | None, as_json: bool) -> None:
    """Replace a score of your own. The record keeps both.

    \b
    Example:
      autogrd results correct 4051 --value 0.87 --note "scored on the training rows"
    """
    with autogrd.Client(url) as client:
        new = client.correct(result, value, note=note)
    options.show(new, as_json, f"Result {new.id} supersedes result {result}.")


@results.command()
@_id
@click.option("--link", metavar="URL", help="The run's page.")
@click.option("--tag", "tags", multiple=True, help="They replace its tags. Repeatable.")
@click.option("--note", metavar="TEXT", help="What a reader should know.")
@options.url
def annotate(
    result: int, link: str | None, tags: tuple[str, ...], note: str | None, url: str | None
) -> None:
    """Set a result's link, tags or note.

    \b
    Example:
      autogrd results annotate 4051 --tag production
    """
    with autogrd.Client(url) as client:
        client.annotate(result, url=link, tags=tags or None, note=note)
    click.echo(f"Annotated result {result}.")
