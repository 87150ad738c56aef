"""Seeded tables of the kinds that people have, each with its truth: `draw("line", 3).points`."""

from .kinds import KINDS, draw
from .table import Table

__all__ = ["KINDS", "Table", "draw"]
