"""Tracks that need a second look, and the mends that put them right."""
