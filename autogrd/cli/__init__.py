"""The `autogrd` command. Each command imports what it needs as it runs, so `--help` is quick."""

import io
import sys

import click

from autogrd.cli import (
    datasets,
    evaluations,
    fitting,
    groups,
    jobs,
    login,
    models,
    results,
    server,
    tables,
    team,
    trackers,
    validation,
)
from autogrd.cli.garbage_collection import collect_seldom
from autogrd.errors import AuthenticationError, ClientError, Forbidden, InputError, Unreachable

BAD_INPUT = 2
INTERRUPTED = 130
_EXIT_CODES = (
    (InputError, BAD_INPUT),
    (Unreachable, 3),
    (AuthenticationError | Forbidden, 4),
    (ClientError, 1),
)


@click.group(
    commands=[
        fitting.fit,
        fitting.refit,
        models.predict,
        models.explain,
        models.evaluate,
        models.drift,
        models.threshold,
        models.code,
        models.to_mlflow,
        tables.recommend,
        tables.inspect,
        tables.profile,
        validation.validate,
        login.login,
        datasets.datasets,
        groups.groups,
        groups.models,
        results.submit,
        results.retract,
        evaluations.results,
        results.imports,
        trackers.import_study,
        trackers.import_mlflow,
        team.best,
        team.trials,
        team.compare,
        team.register,
        team.recipes,
        jobs.jobs,
        server.serve,
        server.manage,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="autogrd")
@click.pass_context
def autogrd(context: click.Context) -> None:
    """The best model for a table, and a team's shared memory of what worked.

    \b
    Examples:
      autogrd fit churn.csv --target cancelled --output churn.model
      autogrd recommend churn.csv --target cancelled

    \b
    Exit codes:
        0  success
        1  the server or a job failed
        2  bad input
        3  the server cannot be reached
        4  the token is missing, wrong or not allowed to do this
      130  interrupted
    """
    if context.invoked_subcommand not in ("serve", "manage"):
        collect_seldom()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a column's name may not fit the terminal's code
    try:
        sys.exit(autogrd(prog_name="autogrd", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        sys.exit(BAD_INPUT)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "autogrd"
        _fail(f"{error.format_message()} See '{command} --help'.", BAD_INPUT)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except (InputError, ClientError) as error:
        _fail(str(error), next(code for kind, code in _EXIT_CODES if isinstance(error, kind)))
    except OSError as error:  # a full disk, or a folder that cannot be written
        cause = f"{error.strerror or error}."
        _fail(f"{error.filename}: {cause}" if error.filename else cause, 1)


def _fail(message: str, exit_code: int) -> None:
    click.echo(" ".join(message.split()), err=True)
    sys.exit(exit_code)
