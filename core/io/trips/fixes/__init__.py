"""Trips from tables with a row per fix."""
