"""Labelling the groups of an open cell."""
