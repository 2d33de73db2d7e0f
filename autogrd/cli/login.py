"""`login`: remember a server and a token."""

import sys

import click

from autogrd.cli import options
from autogrd.errors import AuthenticationError


@click.command()
@click.argument("url", required=False)
@click.option("--forget", is_flag=True, help="Delete the saved address and token.")
@options.as_json
def login(url: str | None, forget: bool, as_json: bool) -> None:
    """Check a token and save it for later commands.

    The token is asked for, or read from stdin. Make one in the portal, or with
    `autogrd manage create_token USER`. With no URL, this shows who you are.

    \b
    Example:
      autogrd login https://autogrd.example.com
    """
    from autogrd.client import credentials
    from autogrd.client.connection import Connection

    if forget:
        credentials.login_file().unlink(missing_ok=True)
        return
    given = (credentials.server_address(url), _read_token()) if url else ()
    found = credentials.find_credentials(*given)
    me = Connection(found, retries=0).get("me/")
    if url:
        credentials.save(found)
    if as_json:
        options.print_json({"url": found.url, **me})
    else:
        click.echo(f"Logged in to {found.url} as {me['username']} ({me['role']}).")


def _read_token() -> str:
    # Never an argument, which the shell's history and `ps` would show.
    asked = sys.stdin.isatty()
    token: str = click.prompt("Token", hide_input=True, err=True) if asked else sys.stdin.readline()
    if not token.strip():
        raise AuthenticationError("No token was given. Type it when asked, or pipe it in.")
    return token
