"""The methods that the paper sets beside k-paths with EBD (§7)."""
