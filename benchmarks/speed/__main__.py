"""`python -m benchmarks.speed DATA [NAME...]` prints the table of docs/speed.md."""

from importlib import import_module
from pathlib import Path

import click

from benchmarks.speed.row import HEADER

NAMES = (
    *("embedding", "probes", "rules", "reading", "advice", "predicting"),
    *("api", "portal", "workers", "shared_fit", "server", "history", "imports"),
)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(data: Path, names: tuple[str, ...]) -> None:
    """Measure everything, or only NAMES. DATA holds the folders delgado2014 and corpus."""
    click.echo(HEADER)
    for name in names or NAMES:
        for row in import_module(f"benchmarks.speed.{name}").measure(data.resolve()):
            click.echo(row)


if __name__ == "__main__":
    main()
