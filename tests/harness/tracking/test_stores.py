import contextlib
import glob
import os
import re
import shlex
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

import pytest

from harness.report.__main__ import main as report
from harness.sync import main as sync
from harness.tracking import Store, load_mlflow

CIRCLE = ("dataset=variety", "dataset.name=circle", "regressor=nullspace")
PASSWORD = "hunter/two?three"
IMPATIENT = {"MLFLOW_HTTP_REQUEST_TIMEOUT": "1"}


def files_with(text, folder):
    return [file for file in folder.rglob("*") if file.is_file() and text.encode() in file.read_bytes()]


@pytest.fixture
def postgres(free_port, require):
    """A real server, whose address is returned with {} in place of the password."""
    programs = [shutil.which("initdb"), *glob.glob("/usr/lib/postgresql/*/bin/initdb")]  # noqa: PTH207
    initdb = Path(require(next(filter(None, programs), None), "PostgreSQL")).resolve()
    # It refuses to run as root, and its own user cannot enter pytest's folders.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [initdb.with_name(program), "-D", "data", *arguments], cwd=folder, user=user, check=True
            )

        run("initdb", "--no-sync", "-U", "ada", "--pwfile=password", "-A", "scram-sha-256")
        run("pg_ctl", "-l", "log", "-o", f"-F -h 127.0.0.1 -p {free_port} -k {folder}", "start")
        yield f"postgresql://ada{{}}@127.0.0.1:{free_port}/postgres"
        run("pg_ctl", "-m", "immediate", "stop")


def test_postgresql_keeps_its_password_and_its_files_where_the_command_was_typed(
    cli, postgres, capsys, monkeypatch
):
    uri = postgres.format(f":{PASSWORD}")
    sweep = cli(*CIRCLE, "seed=0,1", "hydra.job.chdir=true", f"tracking.uri={uri}", "-m")
    single = cli(
        *CIRCLE, "hydra.job.chdir=true", f"tracking.uri={postgres.format('')}?password={quote(PASSWORD)}"
    )
    for outcome in (sweep, single):
        assert (outcome.code, outcome.err) == (0, "")
        assert f"--backend-store-uri {postgres.format('')}\n" in outcome.out
    assert len(list(cli.folder.glob("mlruns/*/artifacts/result.json"))) == 3

    monkeypatch.chdir(cli.folder)
    assert report([f"tracking.uri={uri}"]) == 0
    for wrong in (f"uri={uri}?pwd=hunter", f"uri={postgres.format(':hunter')}", f"url={uri}"):
        assert report([f"tracking.{wrong}"]) == 2
    assert report([f"tracking.uri={postgres.format(':a@hunter')}"]) == 2
    printed = "".join(capsys.readouterr())
    assert "Report of 3 runs" in printed and "password authentication failed" in printed
    assert "hunter" not in sweep.out + single.out + printed
    assert files_with("hunter", cli.folder) == []


def test_a_refused_database_costs_one_warning_and_sync_logs_each_result_once(
    cli, add_plugin, free_port, tmp_path_factory
):
    add_plugin("curved", "live.curves({'n_found': range(2500), 'loss': [3, 2, 1]}); return []")
    configs = tmp_path_factory.mktemp("configs")
    (configs / "site").mkdir()
    (configs / "site/lab.yaml").write_text(
        "# @package _global_\n"
        f"tracking:\n  uri: postgresql://ada:hunter@127.0.0.1:{free_port}/db\n  experiment: lab"
    )
    folders = ("--config-dir=plugins", f"--config-dir={configs}")
    outcome = cli(*folders, "+site=lab", *CIRCLE[:2], "regressor=curved", "seed=0,1", "-m")
    assert outcome.code == 0
    assert "refused" in outcome.err and "python -m harness.sync" in outcome.err
    assert "hunter" not in outcome.out + outcome.err and files_with("hunter", cli.folder) == []

    assert "2 logged, 0 already" in cli("multirun", module="harness.sync").out
    assert sync([str(cli.folder), f"tracking.uri={cli.uri}"]) == 0
    client = load_mlflow().MlflowClient(cli.uri)
    parent, *jobs = client.search_runs([client.get_experiment_by_name("lab").experiment_id])
    assert [job.data.tags["mlflow.parentRunId"] for job in jobs] == [parent.info.run_id] * 2
    assert jobs[0].data.metrics.items() >= {"n_found": 0, "curve/n_found": 2499, "loss": 1}.items()
    assert len(client.get_metric_history(jobs[0].info.run_id, "curve/n_found")) == 1000


def test_a_silent_server_is_asked_once_in_a_sweep_and_after_the_answer(cli):
    with socket.create_server(("127.0.0.1", 0)) as server:
        uri = f"tracking.uri=http://127.0.0.1:{server.getsockname()[1]}"
        process = cli.start(*CIRCLE, uri)
        assert any("x**2 + y**2 - 1 = 0" in line for line in process.stdout)
        with server.accept()[0]:
            assert process.poll() is None
            process.kill()
        process.communicate()

        outcome = cli(
            *CIRCLE,
            uri,
            "seed=range(6)",
            "hydra/launcher=joblib",
            "hydra.launcher.n_jobs=2",
            "-m",
            env=IMPATIENT,
        )
        assert "6 jobs: 6 finished" in outcome.out and "not logged" in outcome.err
        server.setblocking(False)
        calls = []
        with contextlib.suppress(BlockingIOError):
            while True:
                calls.append(server.accept()[0].close())
        assert 1 <= len(calls) <= 2


def test_a_locked_store_and_a_deleted_experiment_say_what_to_do(cli, capsys):
    Store(cli.uri).finished("harness", "")
    with contextlib.closing(sqlite3.connect(cli.folder / "mlflow.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        locked = cli(*CIRCLE, env=IMPATIENT)
    assert locked.code == 0 and "has been locked for 1 s" in locked.err

    load_mlflow().MlflowClient(cli.uri).delete_experiment("1")
    fix = re.search("restore it with `(.*)`", cli(*CIRCLE).err)[1]
    subprocess.run(
        fix.replace(" mlflow ", f" {shlex.quote(sys.executable)} -m mlflow "), shell=True, check=True
    )
    assert sync([str(cli.folder), f"tracking.uri={cli.uri}"]) == 0
    assert "2 logged" in capsys.readouterr().out


def test_a_copy_of_a_folder_of_the_first_release_is_self_contained_and_merges(first_release, cli, capsys):
    old, new = cli.folder / "old", cli.folder / "p%20c q?x#"
    old.mkdir()
    command = [sys.executable, "-m", "harness", *CIRCLE[:2], "regressor=asmc", "seed=0,1", "-m"]
    subprocess.run(command, cwd=old, env=os.environ | {"PYTHONPATH": str(first_release)}, check=True)
    shutil.copytree(old, new)
    before = sorted(old.rglob("*"))
    outcome = replace(cli, folder=new)(*CIRCLE)
    assert sorted(old.rglob("*")) == before and sorted(cli.folder.iterdir()) == [old, new]

    merged, from_disk = (cli.folder / name / "mlflow.db" for name in ("merged", "from disk"))
    assert sync([str(old), str(new), f"tracking.uri={merged}"]) == sync([str(new), f"--uri={merged}"]) == 0
    assert sync([str(old / "multirun"), f"tracking.uri={from_disk}"]) == 0
    assert re.findall(r"(\d) logged", capsys.readouterr().out) == ["3", "0", "2"]
    shutil.rmtree(old)
    for uri in (shlex.split(re.search("--backend-store-uri (.*)", outcome.out)[1])[0], f"sqlite:///{merged}"):
        client, runs = load_mlflow().MlflowClient(uri), cli.runs(uri)
        assert [
            "result.json" in {file.path for file in client.list_artifacts(run.info.run_id)} for run in runs
        ] == [True] * 3
        assert len(client.get_metric_history(runs[-1].info.run_id, "beta")) == 1000

    next(new.glob("mlruns/*/artifacts/result.json")).unlink()
    partial = replace(cli, folder=new)(module="harness.report")
    assert "Report of 2 runs" in partial.out and "left out 1 of 3 runs" in partial.err


def test_the_slurm_recipe_needs_its_password_and_fills_a_folder_that_opens_anywhere(
    cli, add_plugin, serve, free_port, monkeypatch
):
    add_plugin("good", "return ['x**2 + y**2 - 1']")
    page = (Path(__file__).parents[3] / "docs/sweeps.md").read_text()
    settings, server = re.search(
        r"```console\n(export MLFLOW_.*?)\n(mlflow server[^&]*)&", page, re.DOTALL
    ).groups()
    (served := cli.folder / "served").mkdir()
    Store(str(served / "mlflow.db")).ping()
    recipe = f"{settings}\necho $MLFLOW_TRACKING_PASSWORD > ../password\n{server} --workers 1"
    uri = serve(["bash", "-ec", recipe.replace("5000", str(free_port))], served, free_port)
    with pytest.raises(HTTPError, match="401"):
        urlopen(f"{uri}/api/2.0/mlflow/experiments/get?experiment_id=0")

    password = (cli.folder / "password").read_text().strip()
    (cli.folder / "password").unlink()
    sweep = ("--config-dir", cli.folder / "plugins", *CIRCLE[:2], "regressor=good", "-m")
    outcome = cli(
        *sweep, "hydra/launcher=submitit_local", f"tracking.uri={uri.replace('//', f'//admin:{password}@')}"
    )
    assert (outcome.code, outcome.err) == (0, "")
    assert password not in outcome.out and files_with(password, cli.folder) == []

    moved = replace(cli, folder=shutil.copytree(served, cli.folder / "moved"))
    assert "2 jobs: 1 finished, 1 reused" in moved(*sweep, "seed=0,1").out
    assert len(list(moved.folder.glob("mlartifacts/**/result.json"))) == 2
    monkeypatch.chdir(moved.folder)
    assert len(Store().records("harness")) == 2
