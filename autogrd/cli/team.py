"""`best`, `trials`, `compare`, `register` and `recipes`: what the team gets back."""

import runpy
import sys
from pathlib import Path
from typing import Any

import click

import autogrd
from autogrd import text
from autogrd.cli import options
from autogrd.errors import InputError

_metric = click.option("--metric", metavar="NAME", help="Which of the dataset's metrics.")
_protocol = click.option("--protocol", metavar="NAME", help="Only results that were split so.")


@click.command()
@click.argument("dataset", metavar="[NAME|ID]", required=False)
@click.option("--group", metavar="NAME", help="A group of relatives, instead of one dataset.")
@_metric
@_protocol
@click.option("--code", is_flag=True, help="Print the Python that fits it.")
@options.url
@options.as_json
def best(url: str | None, code: bool, as_json: bool, **asked: Any) -> None:
    """Show the champion of a dataset or a group.

    \b
    Examples:
      autogrd best churn-march --metric roc_auc
      autogrd best --group churn --code > train.py
    """
    with autogrd.Client(url) as client:
        champion = client.best(**asked)
    if as_json:
        options.print_json(champion.to_json() | ({"code": champion.code()} if code else {}))
    else:
        click.echo(champion.code().rstrip() if code else champion)


@click.command()
@click.argument("dataset", metavar="NAME|ID")
@click.argument("algorithm")
@click.option("-n", type=click.IntRange(1), default=5, show_default=True, help="How many.")
@_metric
@options.url
@options.as_json
def trials(url: str | None, as_json: bool, **asked: Any) -> None:
    """List settings worth trying first for an algorithm.

    \b
    Example:
      autogrd trials churn-april lightgbm -n 3 --json
    """
    with autogrd.Client(url) as client:
        found = client.trials(**asked)
    if as_json:
        options.print_json(found)
    else:
        rows = enumerate(map(text.settings, found), start=1)
        click.echo(text.table(["#", "Settings"], rows) or "No settings are known for it.")


@click.command()
@click.argument("dataset", metavar="NAME|ID")
@click.argument("a")
@click.argument("b")
@_metric
@_protocol
@options.url
@options.as_json
def compare(url: str | None, as_json: bool, **asked: Any) -> None:
    """Say whether algorithm A is really better than B.

    \b
    Example:
      autogrd compare churn-march lightgbm logistic-ridge --metric roc_auc
    """
    with autogrd.Client(url) as client:
        comparison = client.compare(**asked)
    options.show(comparison, as_json, comparison)


@click.command()
@click.argument("name")
@click.argument("source", metavar="FILE.py:VARIABLE")
@click.option("--family", metavar="NAME", help="If its last step does not tell.")
@click.option("--description", metavar="TEXT", help="What advice says of it.")
@click.option("--dataset", metavar="NAME|ID", help="Keep it to this private dataset.")
@click.option("--new-version", is_flag=True, help="Confirm that it follows a teammate's recipe.")
@options.url
@options.as_json
def register(name: str, source: str, url: str | None, as_json: bool, **details: Any) -> None:
    """Store a scikit-learn pipeline as a recipe that the team can run.

    Your file is run here, to get the pipeline. Only the pipeline's settings are sent.

    \b
    Example:
      autogrd register churn-pipeline models.py:pipeline
    """
    pipeline = _variable(source)
    with autogrd.Client(url) as client:
        recipe = client.register(name, pipeline, **details)
    options.show(recipe, as_json, f"{recipe.name} is registered, as version {recipe.version}.")


@click.group(invoke_without_command=True)
@click.option("--retired", is_flag=True, help="List the retired ones instead.")
@options.url
@options.as_json
@click.pass_context
def recipes(context: click.Context, retired: bool, url: str | None, as_json: bool) -> None:
    """List the team's recipes, or describe or retire one.

    \b
    Examples:
      autogrd recipes
      autogrd recipes edit churn-pipeline --retire
    """
    if options.is_passing_through(context):
        return
    columns = ("id", "name", "version", "task", "author", "description")
    with autogrd.Client(url) as client:
        options.print_records(client.recipes(retired=retired), columns, as_json, "There are none.")


@recipes.command()
@click.argument("recipe", metavar="NAME|ID")
@click.option("--description", metavar="TEXT", help="What advice says of it.")
@click.option(
    "--retire/--bring-back",
    "retired",
    default=None,
    help="A retired recipe keeps its results, but is no longer advised, run or blended.",
)
@options.url
def edit(recipe: str, url: str | None, **changes: Any) -> None:
    """Change a recipe, as its author or an admin.

    \b
    Example:
      autogrd recipes edit churn-pipeline --description "Knows the billing cycle"
    """
    with autogrd.Client(url) as client:
        changed = client.update_recipe(recipe, **changes)
    click.echo(f"{changed.name} is {'retired' if changed.retired else 'in use'}.")


def _variable(source: str) -> Any:
    file, _, name = source.rpartition(":")
    if not (file.endswith(".py") and Path(file).is_file()):
        raise InputError(
            f"{source!r} is not a Python file and a variable, like models.py:pipeline."
        )
    sys.path.insert(0, str(Path(file).parent))  # as `python FILE` has it
    variables = runpy.run_path(file)
    if name not in variables:
        raise InputError(f"{file} sets no variable {name!r}. Assign the pipeline at its top level.")
    return variables[name]
