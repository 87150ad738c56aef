"""Polynomials and exact numbers, and their text."""
