"""`validate`: how good the methods are on any tables and results."""

from pathlib import Path

import click

from autogrd import text
from autogrd.cli import options
from ranking.rankers.methods import DEFAULT_METHOD, LEVELS, METHODS
from ranking.rankers.validation.report import ValidationReport


@click.command()
@click.argument("index", type=click.Path(path_type=Path))
@click.argument("evaluations", type=click.Path(path_type=Path))
@click.argument("more_methods", nargs=-1, type=click.Choice(METHODS), metavar="")
@click.option(
    "--level", type=click.Choice(LEVELS), default=LEVELS[0], show_default=True, help="What to rank."
)
@click.option(
    "--method",
    "methods",
    type=click.Choice(METHODS),
    multiple=True,
    help=f"One or more methods to measure. [default: {DEFAULT_METHOD}]",
)
@click.option("--metric", metavar="NAME", help="Which to use, if the results have several.")
@click.option(
    "--cache",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that keeps profiles. [default: the user's cache folder]",
)
@options.as_json
@options.quiet
def validate(
    index: Path,
    evaluations: Path,
    more_methods: tuple[str, ...],
    level: str,
    methods: tuple[str, ...],
    metric: str | None,
    cache: Path | None,
    as_json: bool,
    quiet: bool,
) -> None:
    """Measure advice on held-out groups of tables, with no server.

    INDEX has the columns name, file, task, target and group. EVALUATIONS has dataset, algorithm,
    family, metric and value, or is any other file of results that can be imported.

    \b
    Example:
      autogrd validate index.csv evaluations.csv --method average autogrd auto
    """
    from platformdirs import user_cache_path

    from autogrd.progress import Progress
    from ranking.rankers.validation.study import validate_files

    with Progress("Validating", not quiet) as progress:
        report = validate_files(
            index,
            evaluations,
            level=level,
            methods=tuple(dict.fromkeys([*methods, *more_methods])) or (DEFAULT_METHOD,),
            metric=metric,
            cache=cache or user_cache_path("autogrd") / "profiles",
            progress=lambda done, total: progress.update(
                done / total, f"{done} of {total} profiled"
            ),
        )
    options.show(report, as_json, _report_text(report))


def _report_text(report: ValidationReport) -> str:
    rows = []
    for name, found in report.methods.items():
        interval, chance = found.intervals.get("rmv_at_1"), report.wilcoxon_p.get(name)
        rows.append(
            [
                name,
                f"{found.rmv_at_1:.2f}",
                interval and "{:.2f} to {:.2f}".format(*interval),
                f"{found.rmv_at_3:.2f}",
                f"{found.best_share:.0%}",
                f"{found.mrr:.3f}",
                f"{found.spearman:.3f}",
                None if chance is None else f"{chance:.2g}",
            ]
        )
    header = ["Method", "RMV@1", "95% interval", "RMV@3", "Best pick", "MRR", "Spearman", "p"]
    friedman = (
        "" if report.friedman_p is None else f" Friedman's test: p = {report.friedman_p:.2g}."
    )
    return text.page(
        text.paragraph(
            f"{report.level.title()} ranking by {report.metric}: {report.datasets:,} datasets in "
            f"{report.groups:,} groups, held out in {report.folds} folds."
        ),
        text.table(header, rows),
        text.paragraph(
            "RMV@k is the best of the first k picks, as a percentage of the best score. "
            f"p is Wilcoxon's test against the average ranking.{friedman}"
        ),
    )
