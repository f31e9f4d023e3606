"""Distributions built on the Choquet integral."""
