"""What measured points support, when nobody knows their variety."""

from .evidence import Evidence

__all__ = ["Evidence"]
