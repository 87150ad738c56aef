"""What measured points support, when nobody knows their variety. docs/scoring.md explains the model."""

from .contest import choose
from .evidence import Evidence
from .verdict import Verdict

__all__ = ["Evidence", "Verdict", "choose"]
