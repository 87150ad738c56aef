"""Users' own points, from text, Excel, NumPy and Parquet files."""

from .dataset import File

__all__ = ["File"]
