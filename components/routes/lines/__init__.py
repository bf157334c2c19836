"""The Routes screen with bus lines as its goal."""
