"""Bus lines for one set of trips."""
