"""`datasets`: list, add and delete a knowledge base's datasets."""

import re
import warnings
from dataclasses import asdict
from typing import Any

import click

import autogrd
from autogrd import text
from autogrd.cli import options

_group = click.option("--group", help="Shared by relatives, such as monthly snapshots.")
_as_of = click.option(
    "--as-of", metavar="YYYY-MM-DD", help="Its place in the group. [default: by its rows' dates]"
)
_yes = click.option("--yes", is_flag=True, help="Do not ask first.")
_tags = click.option("--tag", "tags", metavar="TAG", multiple=True, help="Repeatable.")
_notes = click.option("--notes", metavar="TEXT", help="What a teammate should know of it.")


@click.group(invoke_without_command=True)
@click.option("--search", metavar="TEXT", help="Only those with this in their name or group.")
@click.option("--task", type=options.TASKS, help="Only those of this task.")
@click.option("--tag", metavar="TAG", multiple=True, help="Only those with this. Repeatable.")
@click.option("--mine", is_flag=True, default=None, help="Only your own.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@options.url
@options.as_json
@click.pass_context
def datasets(context: click.Context, url: str | None, as_json: bool, **filters: Any) -> None:
    """List the team's datasets, or add, edit or delete one.

    \b
    Examples:
      autogrd datasets --mine
      autogrd datasets add churn.csv --target cancelled
    """
    if options.is_passing_through(context):
        return
    with autogrd.Client(url) as client:
        found = client.datasets(**filters)
    columns = ("id", "name", "status", "task", "rows", "features", "group", "owner", "tags")
    options.print_records(found, columns, as_json, "There are no such datasets.")


@datasets.command()
@click.argument("file")
@click.option("--name", help="[default: the file's]")
@_group
@_as_of
@_tags
@_notes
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
        told = added.warnings
        if verify or verify_all:
            told += client.verify(added, None if verify_all else verify).warnings
    if as_json:
        options.print_json(asdict(added))
        return
    notes = list(dict.fromkeys(told))
    if added.duplicate_of:
        notes.append(f"It is the same table as dataset {added.duplicate_of}.")
    elif added.offered_group:
        notes.append(f"It has the columns of the group {added.offered_group!r}: consider --group.")
    size = f": {added.task}, {added.rows:,} rows" if added.rows else ""
    summary = f"Dataset {added.id} ({added.name}) is {added.status}{size}."
    click.echo(text.page(summary, text.section("Notes", notes)))


@datasets.command()
@click.argument("dataset", metavar="NAME|ID")
@click.option("--name", help="Its new name.")
@_group
@_as_of
@_tags
@_notes
@click.option("--visibility", type=click.Choice(["team", "private"]), help="Who sees it.")
@_yes
@options.url
def edit(dataset: str, tags: tuple[str, ...], yes: bool, url: str | None, **changes: Any) -> None:
    """Change what is given of a dataset. Tags replace the present ones.

    \b
    Example:
      autogrd datasets edit churn --tag monthly --notes "Exported on the first."
    """
    with autogrd.Client(url) as client:
        found = client.dataset(dataset)
        if changes["visibility"] == "private" != found.visibility:
            _name_dependent_models(found)
            if found.learned_by.get("in_use") and not yes:
                click.confirm("Make it private?", abort=True, err=True)
        changed = client.update_dataset(found, tags=tags or None, **changes)
    notes = changed.warnings if changes["visibility"] == "private" else ()
    summary = f"Changed dataset {changed.id} ({changed.name})."
    click.echo(text.page(summary, text.section("Notes", notes)))


@datasets.command()
@click.argument("dataset", metavar="NAME|ID")
@_yes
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
        _name_dependent_models(found)
        if not yes:
            click.confirm(f"Delete {label} and its results for good?", abort=True, err=True)
        client.delete_dataset(found)
    click.echo(f"Deleted {label}.")


def _name_dependent_models(dataset: "autogrd.Dataset") -> None:
    if notice := dataset.learned_by.get("notice"):
        click.echo(text.paragraph(notice), err=True)
        warnings.filterwarnings("ignore", re.escape(notice))  # the client would repeat it
