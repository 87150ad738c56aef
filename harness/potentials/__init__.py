"""Potentials: their expression graphs, derivatives, and the descent to critical points."""
