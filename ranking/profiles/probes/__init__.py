"""Probes: cheap cross-validated models whose scores say what kind of learner suits a table."""
