"""Telling what each of the files given is."""
