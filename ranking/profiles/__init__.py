"""From a table to the numbers that stand for it."""
