"""The REST API: it parses a request, calls one use case and shapes the reply."""
