"""The search for the roads that a trip took."""
