"""A group's model in use, its record on each later snapshot, and its challengers."""
