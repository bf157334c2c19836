"""Benchmarks of getting trips in."""
