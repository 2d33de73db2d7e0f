"""`serve` and `manage`: the only commands that reach the server's code."""

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port",
    default=8000,
    show_default=True,
    type=click.IntRange(0, 65535),
    help="The port; 0 picks a free one.",
)
def serve(host: str, port: int) -> None:
    """Run a knowledge base: portal, API and workers.

    Its data is kept in the folder AUTOGRD_DATA_DIR. Ctrl-C stops it.

    \b
    Example:
      autogrd serve --port 8080
    """
    from autogrd_kb.operations.serve import serve

    serve(host, port)


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage(arguments: tuple[str, ...]) -> None:
    """Administer the knowledge base; the same as manage.py.

    `autogrd manage help` lists the commands.

    \b
    Examples:
      autogrd manage create_token ann
      autogrd manage import_corpus tables/index.csv
      autogrd manage import_evaluations results.csv
    """
    from autogrd_kb.operations.manage import main

    main(arguments)
