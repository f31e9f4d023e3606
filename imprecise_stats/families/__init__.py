"""The SciPy adapter and the tuned families."""
