"""`import-study` and `import-mlflow`: results from a tracker, fit to run in a scheduler."""

from typing import Any

import click

import autogrd
from autogrd.cli import options
from autogrd.cli.results import show_import

_family = click.option("--family", metavar="NAME", help="The family of a new algorithm.")
_protocol = click.option("--protocol", metavar="NAME", help="How the rows were split.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show what is read, and store nothing.")


@click.command("import-study")
@click.argument("study")
@click.option("--storage", required=True, metavar="URL", help="Optuna's, as sqlite:///optuna.db.")
@click.option("--dataset", required=True, metavar="NAME|ID")
@click.option("--algorithm", metavar="NAME", help="If the trials do not name it.")
@click.option("--metric", multiple=True, metavar="NAME", help="What the objective returns.")
@_family
@_protocol
@_dry_run
@options.url
@options.as_json
def import_study(study: str, storage: str, url: str | None, as_json: bool, **given: Any) -> None:
    """Import an Optuna study's trials. Run again, it adds only what is new.

    \b
    Example:
      autogrd import-study march --storage sqlite:///optuna.db --dataset churn \\
          --algorithm lightgbm --metric roc_auc
    """
    from autogrd.client.trackers.optuna import open_study

    opened = open_study(study, storage)
    with autogrd.Client(url) as client:
        show_import(client.import_study(opened, **given), given["dry_run"], as_json)


@click.command("import-mlflow")
@click.argument("experiment")
@click.option("--tracking-uri", metavar="URL", help="MLflow's. The default is MLFLOW_TRACKING_URI.")
@click.option("--dataset", metavar="NAME|ID", help="If the runs logged none.")
@click.option("--algorithm", metavar="NAME", help="Likewise.")
@click.option("--metric", metavar="NAME", help="Import only this one.")
@click.option(
    "--column",
    "columns",
    metavar="FIELD=COLUMN",
    multiple=True,
    callback=options.pairs,
    help="Where the runs have a field, as in value=metrics.log_loss_unknown_dataset.",
)
@click.option(
    "--history",
    multiple=True,
    metavar="[METRIC=]ANSWER",
    help="What counts of a metric that a run logged several times: folds (their mean), last, "
    "first, best or worst.",
)
@_family
@_protocol
@_dry_run
@options.url
@options.as_json
def import_mlflow(experiment: str, url: str | None, as_json: bool, **given: Any) -> None:
    """Import an MLflow experiment's runs. Run again, it adds only what is new.

    \b
    Example:
      autogrd import-mlflow churn-models --tracking-uri http://localhost:5000 --dataset churn
    """
    given["history"] = dict(each.rpartition("=")[::2] for each in given["history"])
    with autogrd.Client(url) as client:
        show_import(client.import_mlflow(experiment, **given), given["dry_run"], as_json)
