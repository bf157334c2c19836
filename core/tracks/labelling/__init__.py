"""From a few labels to all: suggestions, the next question, gates, and other recordings."""
