"""A hidden Markov model for each track."""
