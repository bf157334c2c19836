"""Raw fixes made ready to match."""
