"""k-paths with EBD: seeding, Lloyd's loop, refinement by CPEP, and the search over k."""
