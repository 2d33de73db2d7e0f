"""Commands that talk to a team's server."""

COMMANDS = ()
