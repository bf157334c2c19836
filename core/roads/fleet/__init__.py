"""What a fleet's own trips say about its roads, turns, speeds and receivers."""
