import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pandas as pd
import pytest

from harness.tracking import Store, load_mlflow

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def first_release(tmp_path_factory):
    """The files of 0.1.0, which wrote format 1."""
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(
        ["git", "archive", "fe62440"], cwd=Path(__file__).parents[1], capture_output=True
    )
    if archive.returncode:
        lacking("this checkout has no git history")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


@pytest.fixture(scope="session")
def reference_file():
    def find(name):
        if not (REFERENCE_DATA / name).exists():
            lacking(f"the reference file {name} is not beside this checkout")
        return REFERENCE_DATA / name

    return find


@pytest.fixture(scope="session")
def authors_points(reference_file):
    values = np.load(reference_file("points/sugra5-authors.npy")).astype(float)
    values[:, 3] = np.exp(values[:, 3])
    return pd.DataFrame(values, columns=["x1", "x2", "x4", "x8", "x10"])


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    results: list

    @property
    def result(self):
        (only,) = self.results
        return only


@dataclass
class CommandLine:
    """Runs `python -m harness` in an empty folder."""

    folder: Path

    @property
    def uri(self):
        return f"sqlite:///{self.folder / 'mlflow.db'}"

    def runs(self, uri=None, query="tags.`harness.task` LIKE '%'"):
        client = load_mlflow().MlflowClient(uri or self.uri)
        return client.search_runs([client.get_experiment_by_name("harness").experiment_id], query)

    def start(self, *arguments):
        command = [sys.executable, "-m", "harness", *arguments]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            # A background shell passes Ctrl-C on as ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def __call__(self, *arguments, module="harness", env=None, timeout=600):
        before = set(self.folder.rglob("result.json"))
        command = [sys.executable, "-m", module, *map(str, arguments)]
        environment = {**os.environ, **(env or {})}
        done = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=timeout
        )
        new = sorted(
            path for path in set(self.folder.rglob("result.json")) - before if "artifacts" not in path.parts
        )
        return Outcome(
            done.returncode, done.stdout, done.stderr, [json.loads(path.read_text()) for path in new]
        )


@pytest.fixture(autouse=True)
def no_outside_store(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    # A busy machine is no silent store.
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "120")


@pytest.fixture
def cli(tmp_path):
    return CommandLine(tmp_path)


@pytest.fixture
def add_plugin(tmp_path):
    """Writes a regressor into the folder `plugins`, given the body of its `fit`."""
    folder = tmp_path / "plugins"
    (folder / "regressor").mkdir(parents=True)

    def add(name, body, imports="import os, subprocess, sys, time\nfrom harness import live"):
        lines = "".join(f"        {line}\n" for line in textwrap.dedent(body).strip().splitlines())
        (folder / f"plugin_{name}.py").write_text(
            f"{imports}\nclass Plugin:\n    def fit(self, points):\n{lines}"
        )
        (folder / "regressor" / f"{name}.yaml").write_text(f"_target_: plugin_{name}.Plugin\n")

    return add


@pytest.fixture
def require():
    return lambda found, name: found or lacking(f"{name} is not installed")


@pytest.fixture
def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture
def serve():
    """Runs a command that starts a real MLflow server on the loopback interface, and returns its address."""
    servers = []

    def start(command, folder, port):
        environment = os.environ | {
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        }
        servers.append(subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True))
        for _ in range(600):
            with contextlib.suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
                return f"http://127.0.0.1:{port}"
            assert servers[-1].poll() is None
            time.sleep(0.2)
        pytest.fail("the MLflow server did not start")

    yield start
    for server in servers:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@pytest.fixture
def mlflow_server(serve, free_port):
    def start(folder):
        store = f"sqlite:///{folder}/mlflow.db"
        Store(store).ping()
        options = ["--backend-store-uri", store, "--port", str(free_port), "--workers", "1"]
        return serve([sys.executable, "-m", "mlflow", "server", *options], folder, free_port)

    return start
