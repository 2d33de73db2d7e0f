"""`python -m ranking.starter INDEX.csv --work FOLDER`: rebuild the starter pack."""

from functools import partial
from pathlib import Path

import click

from ranking.runner.threads import thread_count
from ranking.starter import build
from ranking.starter.build_blends import (
    adopt_blends,
    assemble_blends,
    measure_blends,
    tables_to_blend,
)
from ranking.starter.pack import FOLDER
from ranking.starter.selection import by_lot, select, select_working
from ranking.starter.workbench import Workbench
from ranking.tables import read_index
from ranking.vocabulary.errors import InputError

_INDEX = click.Path(exists=True, dir_okay=False, path_type=Path)
_STAGES = ("profiles", "results", "blends", "pack", "models")


@click.command()
@click.argument("index", type=_INDEX)
@click.option("--working", type=_INDEX, help="An index of large tables, to measure at two sizes.")
@click.option("--work", required=True, type=Path, help="Keeps finished work, to resume from.")
@click.option(
    "--out", default=FOLDER, type=Path, help="Where the pack goes. [default: the package]"
)
@click.option("--stage", "stages", multiple=True, default=_STAGES, type=click.Choice(_STAGES))
@click.option("--jobs", default=thread_count(), type=click.IntRange(1), help="Tables at a time.")
@click.option("--entry", "only", multiple=True, help="Run only these of the catalogue.")
@click.option("--fresh", is_flag=True, help="Measure again what the present pack holds.")
def main(
    index: Path,
    working: Path | None,
    only: tuple[str, ...],
    work: Path,
    out: Path,
    stages: tuple[str, ...],
    jobs: int,
    fresh: bool,
) -> None:
    """Profile the tables of INDEX, run the catalogue on them, and write the pack and its models.

    Stop it at any time: the same command goes on from there. The "pack" stage takes what has
    been measured, so it can run while the others do.
    """
    bench = Workbench(work)
    try:
        corpus, large = read_index(index), read_index(working) if working else []
        rows = build.count_rows([*corpus, *large], bench)
    except InputError as error:
        raise click.UsageError(str(error)) from None
    items = by_lot([*select(corpus, rows), *select_working(large, rows)])
    if not fresh:
        build.adopt(items, bench, out)
        adopt_blends(bench, out)
    if "profiles" in stages:
        build.run_stage(build.measure_profile, items, bench, jobs)
    if "results" in stages:
        build.run_stage(partial(build.measure_results, only=only), items, bench, jobs)
    if "blends" in stages:
        build.run_stage(measure_blends, tables_to_blend(items), bench, jobs)
    if "pack" in stages:
        click.echo(f"{build.assemble(items, bench, out)} of {len(items)} tables are in the pack.")
        assemble_blends(bench, out)
    if "models" in stages:
        build.train_models(out)


if __name__ == "__main__":
    main()
