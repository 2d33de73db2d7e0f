"""A module for each part of the portal."""
