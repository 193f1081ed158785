"""Data sets, metrics, comparisons and benchmarks."""
