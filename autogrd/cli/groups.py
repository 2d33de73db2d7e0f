"""`groups` and `models`: build a group's model, put it in use, and see how it does."""

from pathlib import Path
from typing import Any

import click

import autogrd
from autogrd import text
from autogrd.cli import options
from autogrd.cli.fitting import model_options
from autogrd.cli.output import OUTPUT
from ranking.fitting.report import DEFAULT_BUDGET

_name = click.argument("group", metavar="GROUP")
_reason = click.option("--reason", default="", metavar="TEXT", help="Why. The team sees it.")


@click.group()
def groups() -> None:
    """Build one model from a group's snapshots, and keep watch over the one in use.

    \b
    Examples:
      autogrd groups fit churn --metric roc_auc
      autogrd groups track-record churn
    """


@groups.command()
@_name
@click.option("--wait/--no-wait", default=False, help="Wait for a challenger that is being built.")
@options.url
@options.as_json
def show(group: str, wait: bool, url: str | None, as_json: bool) -> None:
    """Show the model in use, the challenger, and the snapshots in order.

    \b
    Example:
      autogrd groups show churn
    """
    with autogrd.Client(url) as client:
        status = client.group(group, wait=wait)
    options.show(status, as_json, status)


@groups.command()
@_name
@click.option("--metric", metavar="NAME", help="[default: accuracy, or rmse for regression]")
@click.option("--budget", default=float(DEFAULT_BUDGET), metavar="SECONDS", show_default=True)
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Deals the folds.")
@click.option("--weight-column", metavar="COLUMN", help="What each row counts for.")
@model_options
@click.option("--target", metavar="COLUMN", help="[default: the newest snapshot's]")
@click.option("--output", "-o", metavar="MODEL", help="Also save it here.", **OUTPUT)
@options.url
@options.as_json
@options.quiet
def fit(output: Path | None, url: str | None, as_json: bool, quiet: bool, **asked: Any) -> None:
    """Have the workers build one model from the snapshots.

    \b
    Example:
      autogrd groups fit churn --metric roc_auc --budget 120
    """
    with autogrd.Client(url, progress=not quiet) as client:
        model = client.fit(**asked)
    if output:
        model.save(output)
    if as_json:
        options.print_json({"id": model.id} | model.to_json())
    else:
        click.echo(f"{model}\n\nTo put it in use: autogrd models promote {model.id}")


@groups.command()
@_name
@click.option(
    "--challengers",
    required=True,
    type=click.Choice(["off", "build", "promote"]),
    help="For each new snapshot: nothing, build one, or also promote a clear winner.",
)
@options.url
def edit(group: str, challengers: str, url: str | None) -> None:
    """Say whether a new snapshot gets a challenger.

    \b
    Example:
      autogrd groups edit churn --challengers promote
    """
    with autogrd.Client(url) as client:
        click.echo(client.update_group(group, challengers=challengers))


@groups.command("track-record")
@_name
@options.url
@options.as_json
def track_record(group: str, url: str | None, as_json: bool) -> None:
    """List how the model in use did on each snapshot's new rows.

    \b
    Example:
      autogrd groups track-record churn --json
    """
    with autogrd.Client(url) as client:
        record = client.track_record(group)
    checks = record.astype(object).where(record.notna(), None).to_dict("records")
    if as_json:
        options.print_json(checks)
        return
    rows = [
        (
            *(each["snapshot"], each["model"], each["metric"]),
            *(text.number(each[name]) for name in ("promised", "score")),
            each["problem"] or {True: "yes", False: "no", None: ""}[each["holds"]],
            ", ".join(each["drifted"]),
        )
        for each in checks
    ]
    header = ("Snapshot", "Model", "Metric", "Promised", "Seen", "Holds", "Drifted")
    click.echo(text.table(header, rows) or "No snapshot has arrived since a model was promoted.")


@groups.command("roll-back")
@_name
@_reason
@options.url
def roll_back(group: str, reason: str, url: str | None) -> None:
    """Go back to the model that was in use before.

    \b
    Example:
      autogrd groups roll-back churn --reason "April's export was faulty"
    """
    with autogrd.Client(url) as client:
        click.echo(f"Model {client.roll_back(group, reason).model} is now in use.")


@groups.command()
@click.argument("dataset", metavar="NAME|ID")
@options.url
def predictions(dataset: str, url: str | None) -> None:
    """Print, as CSV, the predictions for a snapshot without labels.

    \b
    Example:
      autogrd groups predictions churn-july > july.csv
    """
    with autogrd.Client(url) as client:
        click.echo(client.predictions(dataset).to_csv(index=False, lineterminator="\n"), nl=False)


@click.group(invoke_without_command=True)
@click.option("--group", metavar="NAME", help="Only this group's.")
@click.option("--dataset", metavar="NAME|ID", help="Only those that learned from this.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N.")
@options.url
@options.as_json
@click.pass_context
def models(context: click.Context, url: str | None, as_json: bool, **filters: Any) -> None:
    """List the models that the server has built, or promote or download one.

    \b
    Examples:
      autogrd models --group churn
      autogrd models promote 7 --reason "Follows the new prices"
    """
    if options.is_passing_through(context):
        return
    with autogrd.Client(url) as client:
        found = client.models(**filters)
    columns = ("id", "dataset", "state", "metric", "score", "in_use", "owner")
    options.print_records(found, columns, as_json, "There are no such models.")


@models.command()
@click.argument("model", metavar="ID", type=click.IntRange(1))
@_reason
@options.url
@options.as_json
def promote(model: int, reason: str, url: str | None, as_json: bool) -> None:
    """Make a model its group's model in use.

    \b
    Example:
      autogrd models promote 7 --reason "Follows the new prices"
    """
    with autogrd.Client(url) as client:
        promotion = client.promote(model, reason)
    options.show(promotion, as_json, f"Model {model} is now in use.")


@models.command()
@click.argument("number", metavar="[ID]", type=click.IntRange(1), required=False)
@click.option("--group", metavar="NAME", help="Its model in use, instead of an id.")
@click.option("--output", "-o", required=True, metavar="MODEL", help="Where to save it.", **OUTPUT)
@options.url
def download(number: int | None, group: str | None, output: Path, url: str | None) -> None:
    """Save a model, for `autogrd predict`.

    \b
    Example:
      autogrd models download --group churn --output churn.autogrd
    """
    with autogrd.Client(url) as client:
        model = client.model(number, group=group)
    model.save(output)
    click.echo(f"Saved model {model.id} as {output}.")
