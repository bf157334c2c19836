"""Roads from OpenStreetMap: its files, its rules of access, and downloads."""
