"""Runs one job from its config to `result.json` and MLflow. Every launcher calls `run_job`."""

import contextlib
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from ..errors import InputError, Unavailable, one_line
from ..tracking import Entry
from .job import Job, Task
from .launch import Launch
from .plugins import build_plugin, plugin_class
from .pool import start_early
from .provenance import fingerprint, versions
from .result import FILE_NAME, STOPPED, Result, Status, write_curves, write_record, write_result

# These decide where and how fast a job runs, never what it finds.
_LOGISTICS = ("tracking", "workers", "resume", "objective")
_GROUPS = ("dataset", "regressor", "quiver", "searcher")

Announce = Callable[[Mapping[str, Any], Path], None]


def run_job(launch: Launch, hydra: Any, config: Any, announce: Announce) -> dict[str, Any]:
    """Run the job, whatever goes wrong in it, and return the content of its `result.json`.

    `announce` gets that and its folder first, so that nobody waits for the store to see an answer.
    """
    sys.path += [folder for folder in launch.import_folders if folder not in sys.path]
    run = _Run(launch, hydra, config)
    write_result(run.folder, _without_answer("failed", STOPPED), run.facts)
    try:
        result = run.execute()
    except Exception as error:
        if isinstance(error, InputError) and not launch.is_sweep:
            return write_result(
                run.folder, _without_answer("failed", one_line(error), bad_input=True), run.facts
            )
        if not isinstance(error, InputError | Unavailable):
            (run.folder / "traceback.txt").write_text(traceback.format_exc(), encoding="utf-8")
        result = _without_answer(
            "unavailable" if isinstance(error, Unavailable) else "failed", one_line(error)
        )
    if isinstance(result, dict):
        write_record(run.folder, result)
        announce(result, run.folder)
        return result
    written = run.written_files()
    curves = write_curves(run.folder, result.curves)
    record = write_result(run.folder, result, run.facts | {"files": [file.name for file in written]})
    entry = Entry(run.experiment, record, curves, written)
    try:
        announce(record, run.folder)
    finally:
        # Also when nobody reads the output any more, as behind `| head`.
        logged = launch.use_store(lambda store: store.log_job(entry, launch.sweep_run), run.folder)
    return record | {"logged": bool(logged)}


class _Run:
    def __init__(self, launch: Launch, hydra: Any, config: Any) -> None:
        self.launch, self.hydra, self.config = launch, hydra, config
        self.folder = Path(hydra.runtime.output_dir)
        self.earlier_files = _modification_times(self.folder)
        self.experiment = str(config.tracking.experiment)
        settings = [setting for setting in hydra.overrides.task if override_key(setting) in launch.varied]
        self.facts: dict[str, Any] = {
            "name": " ".join(settings),
            "task": self._choice("task"),
            **dict.fromkeys(("problem", "method", "digest", "fingerprint"), ""),
            **{key: config[key] for key in ("seed", "repeats", "timeout", "threads")},
            "choices": {},
            "varied": settings,
            "launch": launch.token,
            "number": hydra.job.num if launch.is_sweep else 0,
            "experiment": self.experiment,
            "sweep": list(launch.sweep_overrides) if launch.is_sweep else None,
            "started": time.time(),
            "versions": versions(),
            "config": {},
        }

    def execute(self) -> Result | dict[str, Any]:
        """The job's result, or the stored record of an equal job."""
        # Our own tasks fit a regressor, which a worker can import while this process imports the task.
        if not self.launch.is_sweep and str(self.config.task.get("_target_")).startswith("harness.tasks."):
            start_early(str(self.config.regressor.get("_target_")), self.config.threads)
        task: Task = build_plugin(_plain(self.config.task))
        groups = (task.problem_group, task.method_group)
        unused = [
            group
            for group in {*self.hydra.runtime.choices, *_GROUPS}
            if group not in ("task", *groups) and "_target_" in (self.config.get(group) or ())
        ]
        problem_choice, method = map(self._choice, groups)
        self._name(problem_choice, method, groups)
        self._refuse_unused(unused)
        config = _plain(OmegaConf.masked_copy(self.config, [key for key in self.config if key not in unused]))
        essence = {key: value for key, value in config.items() if key not in _LOGISTICS}
        self.facts |= {"config": essence, "choices": dict(zip(groups, (problem_choice, method), strict=True))}

        shares_machine = "Joblib" in self.hydra.launcher._target_ and self.launch.is_sweep
        job = Job.from_config(config, self.folder, spare_cores=not shares_machine)
        if not self.launch.is_sweep:
            job.check_settings(config[task.method_group])
        # Users' paths start from where they typed the command, even under hydra.job.chdir.
        with contextlib.chdir(self.launch.folder):
            problem = task.load(job)
        self._name(problem.name, method, groups)
        self.facts |= {
            "digest": problem.digest,
            "fingerprint": fingerprint([essence, method], problem.digest),
        }
        if self.launch.is_sweep and config["resume"] and (stored := self._stored()):
            here_and_now = {key: self.facts[key] for key in ("launch", "number", "varied", "name")}
            return stored | {"reused": True, "job": stored["job"] | here_and_now}
        result = task.run(job, problem)
        self.facts["versions"] = versions() | job.versions
        return result

    def written_files(self) -> list[Path]:
        return [
            file
            for file, modified in _modification_times(self.folder).items()
            if modified != self.earlier_files.get(file) or file.name == FILE_NAME
            if not str(file.resolve()).startswith(str(self.launch.store.file))
        ]

    def _stored(self) -> dict[str, Any] | None:
        return self.launch.use_store(
            lambda store: store.finished(self.experiment, self.facts["fingerprint"]), self.folder
        )

    def _choice(self, group: str) -> str:
        """A config that Hydra saved, and --config-path runs again, names only the classes."""
        if choice := self.hydra.runtime.choices.get(group):
            return choice
        target = self.config[group]["_target_"]
        return next((name for name, shipped in _shipped(group) if shipped.get("_target_") == target), target)

    def _name(self, problem: str, method: str, groups: tuple[str, str]) -> None:
        named = (*groups, "dataset.name")
        settings = [setting for setting in self.facts["varied"] if override_key(setting) not in named]
        task = [] if self.facts["task"] == "benchmark" else [f"{self.facts['task']}:"]
        name = " ".join([*task, f"{method} on {problem}", *settings])
        self.facts |= {"problem": problem, "method": method, "name": name}

    def _refuse_unused(self, unused: list[str]) -> None:
        for setting in self.hydra.overrides.task:
            if (group := override_key(setting).partition(".")[0]) in unused:
                fix = next((f"add task={name}" for name in _tasks_using(group)), "remove it")
                raise InputError(f"task={self.facts['task']} does not use {group}: {fix}")


def _shipped(group: str) -> Iterator[tuple[str, Any]]:
    for file in sorted(Path(str(files("harness.conf")), group).glob("*.yaml")):
        yield file.stem, OmegaConf.load(file)


def _tasks_using(group: str) -> Iterator[str]:
    for name, config in _shipped("task"):
        task = plugin_class(config)
        if group in (task.problem_group, task.method_group):
            yield name


def _without_answer(status: Status, message: str, **fields: Any) -> Result:
    return Result(status, message, fields={"variables": [], "polynomials": [], **fields})


def override_key(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _plain(config: Any) -> Any:
    try:
        return OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        if "Missing mandatory value" in str(error):
            raise InputError(f"set {error.full_key}=... on the command line") from None
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from None


def _modification_times(folder: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in sorted(folder.iterdir()) if file.is_file()}
