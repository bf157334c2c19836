"""The search for new lines: hubs and legs, likely trips in zones, and simulated annealing."""
