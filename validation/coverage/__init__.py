"""Simulations of how often limits cover, and how often tests reject what is true."""
