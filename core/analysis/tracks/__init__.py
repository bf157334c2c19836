"""Groups for one set of tracks, and how good they are."""
