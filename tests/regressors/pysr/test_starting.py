"""Starting, failing to start and ending, which need no Julia."""

import os
import signal
import subprocess
import sys
import time
import venv
from importlib.metadata import distributions

import psutil
import pytest

from harness import Unavailable
from harness.regressors import PySR
from harness.regressors.pysr.environment import SETUP_COMMAND, Environment, bundled_prefix, candidates
from harness.regressors.pysr.process import Process, WorkerError
from harness.regressors.pysr.worker import arguments_for

SETUP = [sys.executable, *SETUP_COMMAND.split()[1:]]
without_extra = pytest.mark.skipif(any(distributions(name="pysr")), reason="the pysr extra is installed")


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARNESS_CACHE", str(tmp_path / "cache"))


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture
def hanging_environment(tmp_path):
    """An environment whose Python starts a child and never answers."""
    program(tmp_path / "bin" / "python", 'sleep 600 & echo started > "$CONDA_PREFIX/started"; wait')
    os.mkfifo(tmp_path / "started")
    return tmp_path


def has_ended(process):
    """A killed orphan stays a zombie where the first process, as in a container, collects none."""
    try:
        while process.status() != psutil.STATUS_ZOMBIE and time.time() < process.create_time() + 60:
            time.sleep(0.01)
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@without_extra
def test_the_command_line_says_unavailable_and_gives_the_fix(cli):
    outcome = cli("regressor=pysr", "dataset=variety", "dataset.n_points=100")
    assert outcome.code != 0 and outcome.result["status"] == "unavailable"
    assert SETUP_COMMAND in outcome.result["message"] and not outcome.result["polynomials"]


def test_a_folder_that_is_no_environment_is_unavailable(tmp_path):
    with pytest.raises(Unavailable, match="has no bin/python"):
        candidates(str(tmp_path))


def test_a_chosen_environment_without_pysr_is_unavailable(tmp_path):
    venv.create(tmp_path / "an env", symlinks=True)
    with pytest.raises(Unavailable, match=r"an env cannot start \(No package metadata was found for pysr"):
        PySR(environment=tmp_path / "an env").warm_up()


def test_a_crash_at_the_start_is_unavailable_with_its_reason(tmp_path):
    program(tmp_path / "bin" / "python", "echo 'ERROR: libjulia is missing' >&2; exit 3")
    with pytest.raises(Unavailable, match="libjulia is missing"):
        PySR(environment=tmp_path).warm_up()


def test_a_silent_worker_is_stopped_with_its_children(hanging_environment):
    before = set(psutil.Process().children(recursive=True))
    process = Process(Environment(hanging_environment), threads=1)
    (hanging_environment / "started").read_text()
    family = list(set(psutil.Process().children(recursive=True)) - before)
    with pytest.raises(WorkerError, match="no answer"):
        process.exchange(None, seconds=0.01)
    assert len(family) == 3 and all(map(has_ended, family))


def test_a_busy_worker_dies_when_its_parent_is_killed(hanging_environment):
    script = "import sys; from harness.regressors import PySR; PySR(environment=sys.argv[1]).warm_up()"
    with subprocess.Popen([sys.executable, "-c", script, hanging_environment]) as parent:
        (hanging_environment / "started").read_text()
        while len(family := psutil.Process(parent.pid).children(recursive=True)) < 3:
            assert parent.poll() is None
        parent.send_signal(signal.SIGKILL)
    assert all(map(has_ended, family))


def run_setup(path):
    variables = {name: value for name, value in os.environ.items() if not name.endswith("_EXE")}
    return subprocess.run(SETUP, env=variables | {"PATH": str(path)}, capture_output=True, text=True)


def test_setup_without_a_package_manager_says_so_in_one_line(tmp_path):
    done = run_setup(tmp_path)
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert "micromamba, mamba or conda" in done.stderr


@without_extra
def test_a_failed_setup_does_not_count_as_installed(tmp_path):
    program(tmp_path / "bin" / "conda", f"/bin/mkdir -p '{bundled_prefix()}/bin'; exit 1")
    done = run_setup(tmp_path / "bin")
    assert done.returncode == 1 and "conda could not install" in done.stderr
    with pytest.raises(Unavailable, match="not installed"):
        candidates(None)


@pytest.mark.parametrize(
    ("release", "threads", "expected"),
    [
        ("0.16.8", 1, {"procs": 0, "multithreading": False, "deterministic": True}),
        ("0.16.8", 4, {"procs": 4, "multithreading": True, "deterministic": False}),
        ("1.5.10", 1, {"parallelism": "serial", "input_stream": "devnull", "deterministic": True}),
        ("2.7.2", 4, {"parallelism": "multithreading", "input_stream": "devnull", "deterministic": False}),
    ],
)
def test_each_release_gets_its_own_spelling_of_the_thread_budget(release, threads, expected):
    names = {"procs", "multithreading", "parallelism", "input_stream", "deterministic"}
    arguments = arguments_for(release, {}, threads, "scratch")
    assert {name: arguments[name] for name in names & arguments.keys()} == expected


def test_each_release_writes_into_the_folder_that_is_removed():
    old, new = (arguments_for(release, {}, 1, "scratch") for release in ("0.16.8", "1.5.10"))
    assert (old["tempdir"], old["temp_equation_file"]) == ("scratch", True)
    assert new["output_directory"] == "scratch" and "temp_equation_file" not in new
