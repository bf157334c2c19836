"""Finding each trip's nearest route: by EBD's inverted index, or by bounds and pivots."""
