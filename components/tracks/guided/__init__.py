"""The steps that work on the whole scene, one thing at a time: gates, suggestions, review."""
