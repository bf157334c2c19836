"""Counts by movement, class and interval."""
