"""The out-of-fold predictions of the runs that the workers have made, within a quota."""
