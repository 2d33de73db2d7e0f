"""From a model and a profile to a recommendation."""
