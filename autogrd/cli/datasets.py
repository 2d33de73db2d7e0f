"""`datasets`: list, add and delete a knowledge base's datasets."""

from dataclasses import asdict
from typing import Any

import click

import autogrd
from autogrd import text
from autogrd.cli import options


@click.group(invoke_without_command=True)
@click.option("--search", metavar="TEXT", help="Only those with this in their name or group.")
@click.option("--task", type=options.TASKS, help="Only those of this task.")
@click.option("--mine", is_flag=True, default=None, help="Only your own.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@options.url
@options.as_json
@click.pass_context
def datasets(context: click.Context, url: str | None, as_json: bool, **filters: Any) -> None:
    """List the team's datasets, or add or delete one.

    \b
    Examples:
      autogrd datasets --mine
      autogrd datasets add churn.csv --target cancelled
    """
    if options.is_passing_through(context):
        return
    with autogrd.Client(url) as client:
        found = client.datasets(**filters)
    columns = ("id", "name", "status", "task", "rows", "features", "group", "owner")
    options.print_records(found, columns, as_json, "There are no such datasets.")


@datasets.command()
@click.argument("file")
@click.option("--name", help="[default: the file's]")
@click.option("--group", help="Shared by relatives, such as monthly snapshots.")
@click.option("--private", is_flag=True, help="Only you see it, and it trains no shared model.")
@click.option("--upload/--no-upload", default=True, help="Send the file, or only its profile.")
@click.option("--wait/--no-wait", default=True, help="Wait until it is profiled.")
@click.option("--verify", type=click.IntRange(1), metavar="K", help="Then run the best K picks.")
@click.option("--verify-all", is_flag=True, help="Then run the whole catalogue.")
@options.url
@options.as_json
@options.quiet
@options.reading
def add(
    file: str,
    private: bool,
    verify: int | None,
    verify_all: bool,
    url: str | None,
    as_json: bool,
    quiet: bool,
    **details: Any,
) -> None:
    """Add a table. Adding the same again gives the same dataset.

    With --no-upload the table stays here, and so does the work of --verify.

    \b
    Example:
      autogrd datasets add patients.csv --target readmitted --no-upload --verify 5
    """
    options.require_target(details)
    with autogrd.Client(url, progress=not quiet) as client:
        added = client.add_dataset(file, visibility="private" if private else None, **details)
        if verify or verify_all:
            client.verify(added, None if verify_all else verify)
    if as_json:
        options.print_json(asdict(added))
        return
    notes = list(added.warnings)
    if added.duplicate_of:
        notes.append(f"It is the same table as dataset {added.duplicate_of}.")
    elif added.offered_group:
        notes.append(f"It has the columns of the group {added.offered_group!r}: consider --group.")
    size = f": {added.task}, {added.rows:,} rows" if added.rows else ""
    summary = f"Dataset {added.id} ({added.name}) is {added.status}{size}."
    click.echo(text.page(summary, text.section("Notes", notes)))


@datasets.command()
@click.argument("dataset", metavar="NAME|ID")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@options.url
def delete(dataset: str, yes: bool, url: str | None) -> None:
    """Delete a dataset, with its file and its results.

    \b
    Example:
      autogrd datasets delete churn
    """
    with autogrd.Client(url) as client:
        found = client.dataset(dataset)
        label = f"dataset {found.id} ({found.name})"
        if not yes:
            click.confirm(f"Delete {label} and its results for good?", abort=True, err=True)
        client.delete_dataset(found)
    click.echo(f"Deleted {label}.")
