"""What all jobs of one command share, on whichever machine they run."""

import shlex
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from ..errors import one_line
from ..tracking import Store

T = TypeVar("T")


@dataclass(frozen=True)
class Launch:
    token: str
    folder: Path
    """Where the command was typed."""
    store_uri: str
    """Without secrets, since launchers save this record."""
    import_folders: tuple[str, ...]
    sweep_folder: Path | None = None
    sweep_overrides: tuple[str, ...] = ()
    sweep_run: str | None = None
    varied: tuple[str, ...] = ()
    """The keys that a sweep varies."""

    @property
    def is_sweep(self) -> bool:
        return self.sweep_folder is not None

    @property
    def store(self) -> Store:
        return _open_store(self.store_uri, self.folder)

    @property
    def outage(self) -> Path | None:
        """The file through which one job of a sweep tells the others that the store has failed."""
        return self.sweep_folder and self.sweep_folder / f".not-logged-{self.token}"

    def use_store(self, action: Callable[[Store], T], results: Path) -> T | None:
        """A store that fails costs one warning, and is left alone for the rest of a sweep."""
        if self.outage and self.outage.exists():
            return None
        try:
            return action(self.store)
        except Exception as error:
            sync = shlex.join([str(self.sweep_folder or results), f"tracking.uri={self.store_uri}"])
            warning = (
                f"warning: not logged to MLflow: {one_line(error)}\n"
                f"         results stay on disk; log them later with: python -m harness.sync {sync}"
            )
            print(warning, file=sys.stderr)
            if self.outage:
                self.outage.parent.mkdir(parents=True, exist_ok=True)
                self.outage.write_text(warning, encoding="utf-8")
            return None


@cache
def _open_store(uri: str, folder: Path) -> Store:
    return Store(uri, folder)
