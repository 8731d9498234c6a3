"""The bench of the matrix unit: the systolic array, its fetcher and its accumulators."""
