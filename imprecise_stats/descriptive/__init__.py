"""Epistemic and ontic statistics, which need no model."""

from . import epistemic, ontic

__all__ = ["epistemic", "ontic"]
