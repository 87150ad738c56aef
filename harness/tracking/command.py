"""What the commands that work on a store share: their options, and their errors."""

import argparse
import re
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from ..errors import InputError, one_line
from .address import without_secrets
from .store import Store


class StoreCommand(argparse.ArgumentParser):
    def __init__(self, module: str, description: str, usage: str, experiment: str) -> None:
        super().__init__(
            f"python -m {module}",
            f"%(prog)s [tracking.uri=URI] [tracking.experiment=NAME] {usage}",
            f"{description} Options may also be given as key=value.",
        )
        add = self.add_argument
        add("--tracking.uri", "--uri", dest="uri", help="default: MLFLOW_TRACKING_URI, or else mlflow.db")
        add("--tracking.experiment", "--experiment", dest="experiment", help=f"default: {experiment}")

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}: see {self.prog} --help")

    def run(self, argv: Sequence[str], action: Callable[[Store, argparse.Namespace], int | None]) -> int:
        """Returns the exit status."""
        is_value = [False, *(word.startswith("-") and "=" not in word for word in argv)]
        words = [
            f"--{word}" if re.match(r"\w[\w.]*=", word) and not taken else word
            for word, taken in zip(argv, is_value, strict=False)
        ]
        try:
            given = self.parse_intermixed_args(words)
            # The quotes that Hydra needs around some addresses are no part of them.
            return action(Store(given.uri and given.uri.strip("'\"")), given) or 0
        except Exception as error:  # Stored results can be damaged in any way.
            print(f"error: {without_secrets(one_line(error))}", file=sys.stderr)
            return 2
