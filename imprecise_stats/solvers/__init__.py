"""Optimisers: arrays in, one solution record out."""
