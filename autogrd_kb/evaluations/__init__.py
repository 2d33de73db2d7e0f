"""Results, and the algorithms, families and metrics that they name."""
