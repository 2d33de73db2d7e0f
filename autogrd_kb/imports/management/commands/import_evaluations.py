from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from autogrd_kb.accounts.management.base import (
    UseCaseCommand,
    add_user_option,
    progress_bar,
    user_named,
)
from autogrd_kb.evaluations.names import find_dataset
from autogrd_kb.imports.intake import ImportOutcome, import_file
from autogrd_kb.imports.matching import Changed
from ranking.results.importers import ImportOptions
from ranking.results.problems import RowsRefused

SHOWN = 5


class Command(UseCaseCommand):
    help = (
        "Import a file of results, whole or not at all: a table of your own, or a tool's "
        "export. Importing it again adds only what is new."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="only show how it is read")
        parser.add_argument("--dataset", help="an id or a name, if the file names none")
        for name in ("algorithm", "family", "metric", "protocol"):
            parser.add_argument(f"--{name}", help="if the file names none")
        parser.add_argument("--percent", action="store_true", help="scores are out of 100")
        parser.add_argument(
            "--parameter",
            dest="parameters",
            action="append",
            metavar="COLUMN",
            help="a column that holds a parameter",
        )
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="FIELD=COLUMN",
            help="where a field is, if the guess is wrong",
        )
        parser.add_argument(
            "--place",
            action="append",
            default=[],
            metavar="NAME=ID",
            help="the dataset that a name in the file stands for",
        )
        parser.add_argument(
            "--changed",
            choices=list(map(str, Changed)),
            default="",
            help="what scores are that differ from those imported before",
        )
        for name in ("delimiter", "encoding", "decimal", "sheet"):
            parser.add_argument(f"--{name}", help="if the guess is wrong")
        parser.add_argument(
            "--skip-unknown-datasets",
            action="store_true",
            help="leave out results of datasets that are not in the knowledge base",
        )
        add_user_option(parser)

    def handle(self, file: Path, dry_run: bool, dataset: str | None, **options: Any) -> None:
        user = user_named(options["user"])
        given = {f.name: options[f.name] for f in fields(ImportOptions) if options.get(f.name)}
        given["columns"] = dict(pair.partition("=")[::2] for pair in options["column"])
        with progress_bar("Importing results") as progress:
            imported = import_file(
                user,
                file,
                ImportOptions(**given),
                dataset=find_dataset(user, dataset) if dataset else None,
                datasets={
                    name: find_dataset(user, f"id:{pk}").pk
                    for name, _, pk in (pair.rpartition("=") for pair in options["place"])
                },
                changed=options["changed"],
                dry_run=dry_run,
                progress=progress,
                skip_unknown_datasets=options["skip_unknown_datasets"],
            )
        if dry_run:
            self._show_reading(imported)
        receipt = imported.receipt
        if receipt is None:
            raise RowsRefused(imported.problems)
        self.stdout.write(
            f"{'Would add' if dry_run else 'Added'} {receipt.created:,} results and "
            f"{len(receipt.new_algorithms):,} algorithms; {receipt.repeated:,} were there already."
        )
        for note in (*imported.warnings, *receipt.notes):
            self.stdout.write(note)

    def _show_reading(self, imported: ImportOutcome) -> None:
        self.stdout.write(f"Read {imported.rows:,} results, as {imported.format}.")
        for field, origin in imported.mapping.items():
            self.stdout.write(f"  {field:<12} {origin}")
        for each in imported.placements:
            if dataset := each.dataset:
                self.stdout.write(f"{each.results:,} for {each.name!r} go to dataset {dataset.pk}.")
        self.stdout.write("The first of them:")
        for line in imported.preview[:SHOWN]:
            row = line.result
            score = row.status if row.value is None else f"{row.value:.6g}"
            self.stdout.write(
                f"  {row.dataset}  {row.algorithm}  {row.metric}  {score}  {line.fate}"
            )
