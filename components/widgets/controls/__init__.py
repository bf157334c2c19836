"""The controls that make a query."""
