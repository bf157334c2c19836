"""Shapes from GIS files, and coordinate systems."""
