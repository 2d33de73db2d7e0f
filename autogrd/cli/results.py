"""`submit` and `retract`: contributing results, and withdrawing them."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import autogrd
from autogrd import text
from autogrd.cli import options
from autogrd.errors import InputError
from ranking.results.result import Status
from ranking.vocabulary.words import counted

if TYPE_CHECKING:
    from autogrd.client.replies import ImportReceipt, Receipt

_ERRORS_SHOWN = 20
_STORY = ("folds", "link", "tags", "note", "supersedes")
_OF_ONE_RESULT = ("value", "predictions", "status", "params", "fit_seconds", "key", *_STORY)
_OF_A_FILE = (
    "dry_run",
    "skip_unknown_datasets",
    "percent",
    "columns",
    "parameters",
    "datasets",
    "changed",
    *options.DIALECT,
)


@click.command()
@click.argument("file", required=False)
@click.option("--dataset", metavar="NAME|ID", help="The dataset, if no FILE names it.")
@click.option("--algorithm", metavar="NAME", help="The algorithm, likewise.")
@click.option("--metric", metavar="NAME", help="The metric, likewise.")
@click.option("--family", metavar="NAME", help="The family of a new algorithm.")
@click.option("--protocol", metavar="NAME", help="How the rows were split.")
@click.option("--value", type=float, help="The score of one result, instead of a FILE.")
@click.option("--predictions", metavar="FILE", help="Out-of-fold, instead of --metric and --value.")
@click.option(
    "--status", type=click.Choice([s.value for s in Status]), help="How a run with no score ended."
)
@click.option(
    "--param",
    "params",
    metavar="NAME=VALUE",
    multiple=True,
    callback=options.pairs,
    help="A parameter of one result. Repeatable.",
)
@click.option("--fit-seconds", type=float, help="The CPU time of one fit.")
@click.option("--key", help="With the same key, running this again adds nothing.")
@click.option("--fold", "folds", type=float, multiple=True, help="A fold's score. Repeatable.")
@click.option("--link", metavar="URL", help="Where the run is.")
@click.option("--tag", "tags", multiple=True, help="A word to find it by. Repeatable.")
@click.option("--note", help="What a teammate should know about it.")
@click.option("--supersedes", type=int, metavar="ID", help="The result that this one corrects.")
@click.option("--dry-run", is_flag=True, help="Show how a FILE is read, and store nothing.")
@click.option("--skip-unknown-datasets", is_flag=True, help="Leave out such rows of a FILE.")
@click.option("--percent", is_flag=True, help="A FILE's scores are out of 100.")
@click.option(
    "--column",
    "columns",
    metavar="FIELD=COLUMN",
    multiple=True,
    callback=options.pairs,
    help="Where a FILE has a field, as in value=auc_test. Repeatable.",
)
@click.option(
    "--parameter",
    "parameters",
    metavar="COLUMN",
    multiple=True,
    help="A column of a FILE that holds a parameter. Repeatable.",
)
@click.option(
    "--place",
    "datasets",
    metavar="NAME=ID",
    multiple=True,
    callback=options.pairs,
    help="The dataset that a name in a FILE stands for. Repeatable.",
)
@click.option(
    "--changed",
    type=click.Choice(["corrections", "repeats"]),
    help="What a FILE's scores are, where they differ from those imported before.",
)
@options.dialect
@options.url
@options.as_json
def submit(file: str | None, url: str | None, as_json: bool, **given: Any) -> None:
    """Contribute one result, or a file of them.

    A FILE is CSV, Excel or JSON, of your own or a tool's export. It is stored whole or not at
    all, and submitting it again adds only what is new.

    \b
    Examples:
      autogrd submit --dataset churn --algorithm xgboost --metric roc_auc --value 0.91
      autogrd submit --dataset churn --algorithm xgboost --predictions out_of_fold.csv
      autogrd submit mlflow_runs.csv --dataset churn --dry-run
    """
    of_one = {name: given.pop(name) for name in _OF_ONE_RESULT}
    of_file = {name: given.pop(name) for name in _OF_A_FILE}
    if file is None:
        _refuse(of_file, "goes with a FILE")
        has_outcome = of_one["value"] is not None or of_one["status"] or of_one["folds"]
        is_scored = of_one["predictions"] or (given["metric"] and has_outcome)
        if not (given["dataset"] and given["algorithm"] and is_scored):
            raise click.UsageError(
                "Give a FILE, or --dataset, --algorithm, --metric and --value (or --predictions)."
            )
        of_one["params"] = {name: _typed(value) for name, value in of_one["params"].items()}
    else:
        _refuse(of_one, "goes with one result, not with a FILE")

    with autogrd.Client(url) as client:
        if file is not None:
            show_import(
                client.import_results(file, **given, **of_file), of_file["dry_run"], as_json
            )
            return
        of_one["url"] = of_one.pop("link")
        receipt = client.submit(**given, **{name: v for name, v in of_one.items() if v != ()})
    options.show(receipt, as_json, _receipt_text(receipt, "Stored"))


def show_import(receipt: "ImportReceipt", dry_run: bool, as_json: bool) -> None:
    options.show(receipt, as_json, _import_text(receipt, dry_run))
    if receipt.errors:
        raise InputError(f"It would be refused. The first problem: {receipt.errors[0]['message']}")


def _refuse(misplaced: dict[str, Any], reason: str) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in misplaced and options.was_given(context, option.name):
            raise click.UsageError(f"{option.opts[0]} {reason}.")


def _typed(value: str) -> Any:
    """6 and true as JSON has them, so that they equal the same parameters sent from Python."""
    try:
        return json.loads(value)
    except ValueError:
        return value


def _receipt_text(receipt: "Receipt", verb: str) -> str:
    summary = f"{verb} {counted(receipt.created, 'result')}"
    if receipt.created == len(receipt.ids) == 1:
        summary += f" (id {receipt.ids[0]})"
    if receipt.repeated:
        summary += f"; {receipt.repeated:,} sent before"
    if receipt.superseded:
        summary += f"; {receipt.superseded:,} superseded"
    if record := getattr(receipt, "id", None):
        summary += f"; this is import {record}"
    new = (
        [f"New algorithms: {', '.join(receipt.new_algorithms)}."] if receipt.new_algorithms else []
    )
    return text.page(f"{summary}.", text.section("Notes", [*new, *receipt.notes]))


def _import_text(receipt: "ImportReceipt", dry_run: bool) -> str:
    problems = [
        f"Line {each['row']}: {each['message']}" if each["row"] else each["message"]
        for each in receipt.errors[:_ERRORS_SHOWN]
    ]
    places = [
        (each["name"], f"{each['results']:,}", f"{each['dataset_name']} (id {each['id']})")
        for each in receipt.datasets[:_ERRORS_SHOWN]
        if each["id"]
    ]
    return text.page(
        f"Read {counted(receipt.rows, 'result')} ({receipt.format}).",
        text.table(["Field", "From"], receipt.mapping.items()),
        text.table(["Name", "Results", "Dataset"], places),
        text.section("Warnings", receipt.warnings),
        text.section("Problems", problems)
        or _receipt_text(receipt, "Would store" if dry_run else "Stored"),
    )


@click.command()
@click.argument("ids", nargs=-1, required=True, type=click.IntRange(1))
@click.option("--reason", required=True, help="Why; it is kept with the results.")
@options.url
def retract(ids: tuple[int, ...], reason: str, url: str | None) -> None:
    """Withdraw results of your own.

    \b
    Example:
      autogrd retract 4051 4052 --reason "the target had leaked"
    """
    with autogrd.Client(url) as client:
        click.echo(f"Retracted {counted(client.retract(ids, reason), 'result')}.")


@click.command()
@click.option("--retract", "retracted", type=int, metavar="ID", help="Withdraw all its results.")
@click.option("--reason", default="", help="Why it is retracted.")
@click.option("--restore", "restored", type=int, metavar="ID", help="Let them count again.")
@options.url
@options.as_json
def imports(
    retracted: int | None, reason: str, restored: int | None, url: str | None, as_json: bool
) -> None:
    """List imported files and studies, or retract or restore one as a whole.

    \b
    Example:
      autogrd imports --retract 12 --reason "scored on the training rows"
    """
    with autogrd.Client(url) as client:
        if retracted:
            click.echo(f"Retracted {counted(client.retract_import(retracted, reason), 'result')}.")
        elif restored:
            click.echo(f"Restored {counted(client.restore_import(restored), 'result')}.")
        elif as_json:
            options.print_json(list(map(asdict, client.imports())))
        else:
            rows = [
                (i.id, i.name, i.results, i.submitter, i.created_at[:10], i.retraction_reason)
                for i in client.imports()
            ]
            click.echo(text.table(["Id", "Name", "Results", "By", "On", "Retracted"], rows))
