"""The one package that talks to MLflow."""

from .address import conceal, locate, without_secrets
from .connection import StoreError, load_mlflow
from .store import DEFAULT_EXPERIMENT, Entry, Store, job_identity

__all__ = [
    "DEFAULT_EXPERIMENT",
    "Entry",
    "Store",
    "StoreError",
    "conceal",
    "job_identity",
    "load_mlflow",
    "locate",
    "without_secrets",
]
