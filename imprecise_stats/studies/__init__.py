"""Comparisons of families, methods and solvers, and simulation."""
