"""Capacities, belief functions and possibility distributions on a finite frame."""
