"""Routes are searched on a sample of the trips, and evaluated on all of them."""
