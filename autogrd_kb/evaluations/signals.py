"""What the apps above this one may follow. Each is sent inside the change's transaction."""

from django.dispatch import Signal

# With `dataset`, the name of a `metric`, `champion` and `previous`, either of which may be None:
# another algorithm leads there, or the same one with other parameters.
champion_changed = Signal()
# With `algorithm`, a recipe that is about to go private. For each record that holds a copy of it, a
# receiver returns the private datasets that hide that record.
recipe_copies_wanted = Signal()
