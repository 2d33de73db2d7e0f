"""Each module measures some work beside its reference, in the same run."""
