"""Speed measurements, each run as `python -m rhetograph.evals.benchmarks.NAME`."""
