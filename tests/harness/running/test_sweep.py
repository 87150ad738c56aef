import os
import signal
import time

import psutil
import pytest

from harness.tracking import Store

CIRCLE = ("--config-dir=plugins", "dataset=variety", "dataset.name=circle", "dataset.n_points=100")
GOOD = "return ['x**2 + y**2 - 1']"
HANG = """
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
open("pids.partial", "w").write(f"{os.getpid()} {child.pid}")
os.rename("pids.partial", "pids")
live.found(["x**2 + y**2 - 1"])
time.sleep(600)
"""


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def hung_processes_are_gone(cli):
    def is_gone(pid):
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(is_gone(int(pid)) for pid in (cli.folder / "pids").read_text().split())


def test_each_failure_is_recorded_as_itself_and_the_others_finish(cli, add_plugin):
    plugins = {
        "raises": ("raise RuntimeError('boom')", "failed", "RuntimeError: boom"),
        "hangs": (HANG, "timeout", "timeout=5"),
        "segfaults": ("import ctypes; ctypes.string_at(0)", "failed", "SIGSEGV"),
        "exits": ("os._exit(3)", "failed", "exit code 3"),
        "hogs": ("block = b'x' * 600_000_000; time.sleep(600)", "failed", "out of memory"),
        "declines": ("import harness; raise harness.Unavailable('install it')", "unavailable", "install it"),
        "forgets": ("pass", "failed", "returned None"),
        "rubbish": ("import sympy as s; return [s.S(0), s.nan, 7, s.sin(s.Symbol('x'))]", "ok", ""),
        "good": (GOOD, "ok", ""),
    }
    for name, (body, _, _) in plugins.items():
        add_plugin(name, body)
    outcome = cli(*CIRCLE, f"regressor={','.join(plugins)}", "timeout=5", "memory_limit_gb=0.5", "-m")

    assert outcome.code == 1
    results = {result["job"]["method"]: result for result in outcome.results}
    for name, (_, status, message) in plugins.items():
        assert results[name]["status"] == status
        assert message in results[name].get("message", "")
        assert any(line.split()[:2] == [name, status] for line in outcome.out.splitlines())
    assert results["hangs"]["metrics"]["hit_rate"] == results["good"]["metrics"]["hit_rate"] == 1
    assert results["hangs"]["metrics"]["first_hit_seconds"] < results["hangs"]["metrics"]["fit_seconds"]
    assert (results["rubbish"]["polynomials"], len(results["rubbish"]["rejected"])) == ([], 4)
    assert hung_processes_are_gone(cli)
    runs = cli.runs()
    assert {run.data.tags["harness.method"] for run in runs if run.info.status == "FINISHED"} == {
        "rubbish",
        "good",
    }
    assert len(runs) == len(plugins)
    assert len({run.data.tags["mlflow.parentRunId"] for run in runs}) == 1
    assert len({run.data.tags["harness.digest"] for run in runs}) == 1


def test_repeats_and_jobs_share_one_interpreter_and_the_thread_budget(cli, add_plugin):
    add_plugin(
        "counts", "print(os.getpid(), os.environ['OMP_NUM_THREADS'], file=open('seen', 'a')); return []"
    )
    cli(*CIRCLE, "regressor=counts", "repeats=3", "seed=0,1", "workers=1", "threads=2", "-m")
    seen = (cli.folder / "seen").read_text().splitlines()
    assert seen == [seen[0]] * 6
    assert seen[0].endswith(" 2")


@pytest.mark.parametrize("launcher", ["basic", "joblib"])
def test_ctrl_c_leaves_no_worker_and_no_running_run(cli, add_plugin, launcher):
    add_plugin("good", GOOD)
    add_plugin("hangs", HANG)
    process = cli.start(*CIRCLE, "regressor=good,hangs", f"hydra/launcher={launcher}", "-m")
    wait_until((cli.folder / "pids").exists)
    os.killpg(process.pid, signal.SIGINT)
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 130, output
    wait_until(lambda: hung_processes_are_gone(cli))
    assert {run.info.status for run in cli.runs(query="")} <= {"FINISHED", "KILLED"}


def test_a_worker_does_not_outlive_a_killed_harness(cli, add_plugin):
    add_plugin("hangs", HANG)
    process = cli.start(*CIRCLE, "regressor=hangs")
    wait_until((cli.folder / "pids").exists)
    assert not hung_processes_are_gone(cli)
    process.kill()
    process.communicate(timeout=60)
    wait_until(lambda: hung_processes_are_gone(cli))


def test_a_sweep_killed_halfway_is_completed_by_running_it_again(cli, add_plugin):
    add_plugin("good", GOOD)
    sweep = (*CIRCLE, "regressor=good", "seed=range(200)", "-m")
    process = cli.start(*sweep)
    assert any(line.startswith("[100]") for line in process.stdout)
    time.sleep(0.07)
    process.kill()
    process.communicate()

    outcome = cli(*sweep)
    assert outcome.code == 0
    assert 100 <= sum(bool(result.get("reused")) for result in outcome.results) < 200
    assert "reused from earlier runs" in outcome.out
    runs = cli.runs()
    assert sorted(int(run.data.params["seed"]) for run in runs if run.info.status == "FINISHED") == list(
        range(200)
    )
    assert not [run for run in runs if run.info.status == "RUNNING"]


def test_nothing_that_changed_or_failed_is_served_from_an_old_result(cli, add_plugin):
    helper, table = cli.folder / "plugins" / "helper.py", cli.folder / "points.csv"
    helper.write_text("ANSWER = []\n")
    table.write_text("".join(f"{t},{t * t}\n" for t in range(30)))
    add_plugin("same", "return []")
    add_plugin("edited", "return []")
    add_plugin("helped", "import helper; return helper.ANSWER")
    add_plugin("flaky", "open('fixed'); return []")

    def reused(*more):
        sweep = ("dataset=file", "dataset.path=points.csv", "regressor=same,edited,helped,flaky", "-m", *more)
        return [
            each["job"]["method"]
            for each in cli("--config-dir=plugins", *sweep).results
            if each.get("reused")
        ]

    assert reused() == []
    add_plugin("edited", "return list()")
    helper.write_text("ANSWER = list()\n")
    (cli.folder / "fixed").touch()
    assert reused() == ["same"]
    assert reused("repeats=2") == []
    table.write_text("".join(f"{t},{t * t + 1}\n" for t in range(30)))
    assert reused() == []


def test_parallel_jobs_log_to_a_server(cli, add_plugin, mlflow_server):
    add_plugin("good", GOOD)
    add_plugin("segfaults", "import ctypes; ctypes.string_at(0)")
    (served := cli.folder / "server").mkdir()
    uri = mlflow_server(served)
    secret = uri.replace("://", "://user:secret@")
    sweep = (*CIRCLE, "regressor=good,segfaults", "hydra/launcher=joblib", "-m")
    outcome = cli(*sweep, env={"MLFLOW_TRACKING_URI": secret})
    assert "2 jobs: 1 finished, 1 did not finish" in outcome.out, outcome.err
    assert sorted(record["status"] for record in Store(uri).records("harness")) == ["failed", "ok"]
    assert "secret" not in outcome.out + outcome.err
    assert not (cli.folder / "mlflow.db").exists()
