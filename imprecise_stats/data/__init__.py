"""Containers for imprecise observations, and the notation they are written in."""
