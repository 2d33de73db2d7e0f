"""Learning from a table's snapshots: reading them alike, finding copies, and weighing history."""
