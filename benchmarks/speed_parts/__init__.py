"""The parts of benchmarks/speed.py. Each has a `report` function that prints a table."""
