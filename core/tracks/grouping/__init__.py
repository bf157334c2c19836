"""From the distances between tracks to groups, for each block size and alpha."""
