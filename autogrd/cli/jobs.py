"""`jobs`: what the workers are doing."""

from typing import Any

import click

import autogrd
from autogrd.cli import options

_COLUMNS = ("id", "kind", "state", "stage", "dataset", "error")
_STATES = ("queued", "running", "done", "failed", "cancelled")


@click.group(invoke_without_command=True)
@click.option("--state", type=click.Choice(_STATES), help="Only those in this state.")
@click.option("--dataset", metavar="NAME|ID", help="Only this dataset's.")
@click.option("--limit", type=click.IntRange(1), default=20, metavar="N", help="[default: 20]")
@options.url
@options.as_json
@click.pass_context
def jobs(context: click.Context, url: str | None, as_json: bool, **filters: Any) -> None:
    """List the newest jobs, or wait for or cancel one.

    \b
    Examples:
      autogrd jobs --state failed
      autogrd jobs wait 12
    """
    if options.is_passing_through(context):
        return
    with autogrd.Client(url) as client:
        options.print_records(client.jobs(**filters), _COLUMNS, as_json, "There are no such jobs.")


@jobs.command()
@click.argument("job", type=click.IntRange(1))
@options.url
@options.quiet
def wait(job: int, url: str | None, quiet: bool) -> None:
    """Wait for a job. The exit code is 1 unless it succeeds.

    \b
    Example:
      autogrd jobs wait 12
    """
    with autogrd.Client(url, progress=not quiet) as client:
        click.echo(f"Job {job} is {client.wait(job).state}.")


@jobs.command()
@click.argument("job", type=click.IntRange(1))
@options.url
def cancel(job: int, url: str | None) -> None:
    """Stop a job. The results that it has stored are kept.

    \b
    Example:
      autogrd jobs cancel 12
    """
    with autogrd.Client(url) as client:
        click.echo(f"Job {job} is {client.cancel(job).state}.")
