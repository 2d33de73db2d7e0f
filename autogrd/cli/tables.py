"""Commands that work on a file: `recommend`, `inspect` and `profile`."""

from typing import TYPE_CHECKING, Any

import click

import autogrd
from autogrd import text
from autogrd.cli import options
from autogrd.cli.garbage_collection import never_collected
from autogrd.options import reading_from
from ranking.rankers.methods import DEFAULT_METHOD, METHODS
from ranking.vocabulary.words import counted

if TYPE_CHECKING:
    from ranking.tables.inspection import Inspection

_EXAMPLES_SHOWN = 3
_EXAMPLES_WIDTH = 40


@click.command()
@click.argument("file", required=False)
@click.option("--metric", metavar="NAME", help="[default: accuracy, or rmse for regression]")
@click.option(
    "--verify", type=click.IntRange(0), default=0, metavar="K", help="Cross-validate the best K."
)
@click.option("--top", type=click.IntRange(1), metavar="N", help="List the best N.")
@click.option("--interpretable", is_flag=True, help="Only models that a person can read.")
@click.option("--max-fit-seconds", type=float, metavar="S", help="Only those that fit this fast.")
@click.option("--family", "families", metavar="NAME", multiple=True, help="Only these. Repeatable.")
@click.option("--method", type=click.Choice(METHODS), default=DEFAULT_METHOD, help="The ranker.")
@click.option("--server", is_flag=True, help="Ask the team's server. Only a profile is sent.")
@click.option("--dataset", metavar="NAME|ID", help="Ask about a stored dataset instead of a FILE.")
@options.url
@click.option("--code", is_flag=True, help="Print the Python that fits the first pick.")
@options.as_json
@options.quiet
@options.reading
def recommend(
    file: str | None,
    dataset: str | None,
    server: bool,
    url: str | None,
    code: bool,
    as_json: bool,
    quiet: bool,
    **question: Any,
) -> None:
    """Rank algorithms for a table.

    The advice comes from the starter pack, with no server, unless --server or --dataset is given.

    \b
    Examples:
      autogrd recommend churn.csv --target cancelled --verify 3
      autogrd recommend churn.csv --target cancelled --code > train.py
      autogrd recommend --dataset churn --metric roc_auc
    """
    if (file is None) == (dataset is None):
        raise click.UsageError("Give either a FILE or --dataset.")
    if code and as_json:
        raise click.UsageError("Give either --code or --json. The JSON holds the code too.")
    if file is not None:
        options.require_target(question)
    elif question["target"] is not None:
        raise click.UsageError("A stored dataset has its own target. Leave out --target.")

    if server or url or dataset:
        with autogrd.Client(url, progress=not quiet) as client:
            advice = client.recommend(dataset or file, **question)
    else:
        with never_collected():
            from autogrd import offline
        advice = offline.recommend(file, progress=not quiet, **question)
    if as_json:
        options.print_json(advice.to_json())
    else:
        click.echo(advice.code().rstrip() if code else advice.to_text(question["top"]))


@click.command()
@click.argument("file")
@options.as_json
@options.reading
def inspect(file: str, as_json: bool, target: str | None, task: str | None, **rest: Any) -> None:
    """Show how a file is read: columns, types and doubts.

    \b
    Example:
      autogrd inspect churn.csv --target cancelled
    """
    from ranking.tables import ReadOptions, inspect_table

    inspection = inspect_table(file, ReadOptions(**reading_from(target, task, rest)))
    options.show(inspection, as_json, _inspection_text(inspection))


def _inspection_text(found: "Inspection") -> str:
    size = f"{counted(found.rows, 'row')}, {counted(len(found.columns), 'column')}"
    if found.target is None:
        hint = f" It may be {found.suggested_target!r}." if found.suggested_target else ""
        aim = f"Name the column to predict with --target.{hint}"
    else:
        classes = f" with {len(found.classes):,} classes" if found.classes else ""
        aim = f"Target {found.target!r}: {found.task}{classes}."
    rows = []
    for place, column in enumerate(found.columns):
        use = "target" if column.name == found.target else "feature"
        cells = list(dict.fromkeys(row[place] for row in found.preview if row[place]))
        examples = ", ".join(cells[:_EXAMPLES_SHOWN])
        if len(examples) > _EXAMPLES_WIDTH:
            examples = examples[: _EXAMPLES_WIDTH - 3] + "..."
        use = "set aside" if column.ignored else use
        rows.append([column.name, column.type, f"{column.missing:,}", use, examples])
    return text.page(
        f"{text.paragraph(f'{size} ({found.how}).')}\n{text.paragraph(aim)}",
        text.table(["Column", "Type", "Missing", "Use", "First values"], rows),
        text.section("Warnings", found.warnings),
    )


@click.command()
@click.argument("file")
@options.as_json
@options.quiet
@options.reading
def profile(file: str, as_json: bool, quiet: bool, **reading: Any) -> None:
    """Compute the numbers that stand for a table.

    They hold no cell value, column name or label. The JSON is what the API takes as `profile`.

    \b
    Example:
      autogrd profile churn.csv --target cancelled --json > profile.json
    """
    options.require_target(reading)
    from autogrd.local import LocalTable
    from ranking.profiles.codec import profile_to_json
    from ranking.vocabulary.metrics import DEFAULT_METRICS

    local = LocalTable(file, reading_from(reading["target"], reading["task"], reading), not quiet)
    found = local.profile
    if as_json:
        options.print_json(profile_to_json(found))
        return
    metric = DEFAULT_METRICS[found.task]
    statistics = found.statistics.values if found.statistics else {}
    scores = {name: p.scores[metric] for name, p in found.probes.items() if metric in p.scores}
    summary = f"{found.task.title()}: {found.rows:,} rows, {found.features:,} features."
    if found.embedding:
        summary += f" Embedded from {found.embedding.sample_rows:,} rows; --json has the values."
    click.echo(
        text.page(
            text.paragraph(summary),
            text.table(["Statistic", "Value"], [(n, f"{v:.4g}") for n, v in statistics.items()]),
            text.table(["Probe", metric], [(n, f"{v:#.4g}") for n, v in scores.items()]),
            text.section("Warnings", local.table.warnings),
        )
    )
