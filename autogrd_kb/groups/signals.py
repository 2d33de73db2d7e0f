"""What the apps above this one may follow. Each is sent inside the change's transaction."""

from django.dispatch import Signal

# With `check`: the model in use broke its promise on a snapshot, or cannot read it.
model_degraded = Signal()
# With `challenger`, once compared, and `promoted`: whether it has gone in by itself.
challenger_ready = Signal()
