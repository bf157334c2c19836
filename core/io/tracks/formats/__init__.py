"""Readers of the file formats of trackers, annotation tools and research data sets."""
