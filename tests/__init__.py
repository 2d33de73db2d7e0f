"""A regular package, or a dependency that installs one named `tests` would be found first."""
