"""Celery workers: they take a job's id, call its use case and record the outcome."""
