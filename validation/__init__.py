"""Runnable reproductions of the papers, solver cross-checks and benchmarks."""
