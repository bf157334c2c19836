"""How two results of one dataset differ."""
