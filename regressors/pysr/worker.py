"""The script that runs in PySR's environment. It cannot import the harness.

It says which PySR it loaded, then answers each JSON request with the formulas of the Pareto front.
"""

import json
import os
import tempfile
import traceback
from importlib.metadata import requires, version
from multiprocessing.connection import Connection
from typing import Any

CONNECTION_VARIABLE = "HARNESS_PYSR_CONNECTION"
NOT_DOWNLOADED = "its Julia packages have not been downloaded"


def arguments_for(release: str, settings: dict[str, Any], threads: int, folder: str) -> dict[str, Any]:
    """PySR's constructor arguments, in the spelling of the given release."""
    arguments = settings | {
        "deterministic": threads == 1,
        "print_precision": 9,
        "progress": False,
        "verbosity": 0,
    }
    if release.startswith("0."):
        return arguments | {
            "procs": 0 if threads == 1 else threads,
            "multithreading": threads > 1,
            "temp_equation_file": True,
            "tempdir": folder,
        }
    return arguments | {
        # With `temp_equation_file`, these ignore `tempdir` and never remove the folder that they make.
        "output_directory": folder,
        "parallelism": "serial" if threads == 1 else "multithreading",
        "input_stream": "devnull",
    }


def search(release: str, request: dict[str, Any]) -> list[str]:
    # PySR has to be imported before NumPy, for the libraries that both link.
    from pysr import PySRRegressor  # isort: skip
    import numpy as np

    with tempfile.TemporaryDirectory(prefix="pysr-") as folder:
        model = PySRRegressor(**arguments_for(release, request["settings"], request["threads"], folder))
        model.fit(np.array(request["inputs"]), np.array(request["target"]), variable_names=request["names"])
        return [str(formula) for formula in model.equations_["equation"]]


def load() -> str:
    release = version("pysr")
    # Juliapkg installs Julia for releases since 0.17, unless the user has named their own.
    if any("juliacall" in needed for needed in requires("pysr") or ()) and not os.getenv(
        "PYTHON_JULIACALL_EXE"
    ):
        import juliapkg

        # Importing PySR would now start a download, which takes minutes or never ends.
        if not juliapkg.resolve(dry_run=True):
            raise RuntimeError(NOT_DOWNLOADED)
    return release


def serve(connection: Connection) -> None:
    def send(**reply: object) -> None:
        connection.send_bytes(json.dumps(reply).encode())

    try:
        release = load()
        send(release=release)
        while True:
            send(formulas=search(release, json.loads(connection.recv_bytes())))
    except Exception as error:
        traceback.print_exc()
        send(error=" ".join(str(error).split())[:300] or type(error).__name__)


if __name__ == "__main__":
    serve(Connection(int(os.environ[CONNECTION_VARIABLE])))
