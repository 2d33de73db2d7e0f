"""Cross-validating catalogue configurations under hard limits."""
