"""Real servers, workers and services for tests, on private loopback ports."""
