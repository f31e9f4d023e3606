"""Epistemic and ontic statistics, which need no model."""
