"""What the apps above this one must follow. Each is sent inside the change's transaction."""

from django.dispatch import Signal

# With `dataset` and `user`: its file is read another way, so the workers' scores are out of date.
read_again = Signal()
# With `dataset`, as it now is, and `user`: it was shared, or made private.
visibility_changed = Signal()
# With `dataset`, as it now is: it has another group, or another date.
snapshot_moved = Signal()
# With `dataset`, as it now is: its profile failed or was cancelled, so nothing need wait for it.
reading_failed = Signal()
