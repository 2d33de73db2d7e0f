"""Measurements of speed and quality. They read their tables from a folder that they are given."""
