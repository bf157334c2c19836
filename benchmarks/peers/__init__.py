"""The other tools that pathlens is measured against."""
