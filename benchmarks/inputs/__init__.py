"""The real and simulated data that the benchmarks run on."""
