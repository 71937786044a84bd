"""Measurements whose figures are in the docs. Run one as `python -m benchmarks.NAME`."""
