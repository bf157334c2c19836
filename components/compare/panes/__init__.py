"""One result of a comparison, with its own controls."""
