"""Vacua of the supergravity potential."""

from .datasets import Sugra5, Sugra13, Sugra22

__all__ = ["Sugra5", "Sugra13", "Sugra22"]
