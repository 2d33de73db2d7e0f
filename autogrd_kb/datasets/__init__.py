"""Tables that the team has added, and their profiles."""
