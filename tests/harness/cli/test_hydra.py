"""Hydra's features, as its users know them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hydra.types import RunMode
from omegaconf import OmegaConf

from harness.cli.composition import config_loader
from harness.cli.plan import SweepLoader
from harness.cli.usage import config_folder

ROOT = Path(__file__).parents[3]
CIRCLE = ("--config-dir=plugins", "dataset=variety", "dataset.name=circle", "dataset.n_points=100")


def test_each_job_has_its_own_folder_and_environment(cli, add_plugin):
    add_plugin("looks", "open('seen', 'w').write(os.environ['MARK']); return []")
    shutil.copy(cli.folder / "plugins/regressor/looks.yaml", cli.folder / "plugins/regressor/again.yaml")
    mark = "+hydra.job.env_set.MARK=${hydra.runtime.choices.regressor}"
    outcome = cli(*CIRCLE, "regressor=looks,again", "-m", "seed=0,1", mark, "hydra.job.chdir=true")
    assert outcome.code == 0, outcome.err
    seen = [file.read_text() for file in sorted(cli.folder.glob("multirun/*/*/*/seen"))]
    assert seen == ["looks", "looks", "again", "again"]


def test_config_path_runs_a_saved_config_again(cli):
    first = cli(*CIRCLE[1:], "seed=7", "hydra.run.dir=first").result
    again = cli("-cp", "first/.hydra").result
    assert again["job"]["seed"] == 7
    assert (again["job"]["name"], again["job"]["fingerprint"]) == (
        first["job"]["name"],
        first["job"]["fingerprint"],
    )


def test_tab_completes_in_bash(cli, add_plugin):
    add_plugin("asmine", "return []")
    script = """
        eval "$(python -m harness -sc install=bash)"
        COMP_LINE="python -m harness -m --config-dir plugins seed=1,2 regressor=asm" COMP_WORDS=(python)
        $(complete -p python | grep -o 'harness_[a-z]*'); echo "${COMPREPLY[@]}"
    """
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], cwd=cli.folder, env=environment, capture_output=True, text=True
    )
    assert done.stdout.split() == ["regressor=asmc", "regressor=asmc_plus", "regressor=asmine"], done.stderr


def test_optuna_tunes_the_example_plugin_as_the_docs_say(cli):
    shutil.copytree(ROOT / "examples", cli.folder / "examples")
    page = (ROOT / "docs/plugins.md").read_text()
    command = re.search(r"```console\npython -m harness ([^`]*optuna[^`]*)```", page)[1]
    outcome = cli(*shlex.split(command.replace("\\\n", "")))
    assert outcome.code == 0, outcome.err
    (best,) = [yaml.safe_load(file.read_text()) for file in cli.folder.rglob("optimization_results.yaml")]
    assert best["best_value"] == 1 and "best_params" in outcome.out
    assert {result["metrics"]["solved"] for result in outcome.results} == {0, 1}


def test_optuna_goes_on_after_a_trial_that_fails(cli):
    tuning = (
        "hydra/sweeper=optuna",
        "hydra.sweeper.sampler.seed=0",
        "hydra.sweeper.n_trials=5",
        "hydra.sweeper.n_jobs=1",
        "objective=fit_seconds",
    )
    outcome = cli(*CIRCLE[1:], *tuning, "regressor=nullspace", "regressor.max_degree=0,2", "-m")
    assert re.search(r"5 jobs: . finished, .*did not finish.*regressor.max_degree: 2", outcome.out, re.DOTALL)
    assert "did you mean hit_rate?" in cli(*CIRCLE[1:], "objective=hitrate").err


def test_a_job_that_submitit_loses_does_not_end_the_others(cli, add_plugin):
    add_plugin("lost", "os.kill(os.getppid(), 9)")
    # It ends only when the launcher has given up on the other job.
    add_plugin("slow", "time.sleep(18); return []")
    outcome = cli(*CIRCLE, "regressor=lost,slow", "hydra/launcher=submitit_local", "-m")
    assert "2 jobs: 1 finished, 1 did not finish" in outcome.out, outcome.err
    assert (outcome.code, [run.info.status for run in cli.runs()]) == (1, ["FINISHED"])


@pytest.mark.parametrize(
    "jobs",
    [
        [["seed=1"], ["seed=2"], ["seed=${repeats}"], ["seed='a,b'"]],
        [
            [f"dataset.noise={n}", "dataset=variety", f"+extra=[{n}]", f"+more={n}", "~timeout"]
            for n in (1, 2)
        ],
        [
            [f"tracking.experiment={n}", "tracking={experiment:last}", f"regressor={n}"]
            for n in ("asmc", "pysr")
        ],
        [[f"tracking.experiment={n}", "tracking={experiment:last}"] for n in "ab"],
    ],
)
def test_job_configs_equal_those_that_hydra_composes(jobs):
    with config_loader(str(config_folder())) as theirs:
        master = theirs.load_configuration("config", ["seed=1,2", "+hydra.job.env_set.A=b"], RunMode.MULTIRUN)
        folder, ours = master.hydra.sweep.dir, SweepLoader(theirs)
        for job in jobs:
            config = ours.load_sweep_config(master, job)
            assert OmegaConf.to_container(config) == OmegaConf.to_container(
                theirs.load_sweep_config(master, job)
            )
            assert config.hydra.sweep.dir == folder
