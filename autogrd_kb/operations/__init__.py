"""Running a knowledge base: start-up, health, logs, metrics, pruning and archives."""
