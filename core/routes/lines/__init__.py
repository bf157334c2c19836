"""Bus lines: who could ride them, the search for the best ones, and editing them by hand."""
