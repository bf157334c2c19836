"""Files of trips that are not tables: a module for each format."""
