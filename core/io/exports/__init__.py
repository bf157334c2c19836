"""Write routes, trips and tracks as files for other programs."""
