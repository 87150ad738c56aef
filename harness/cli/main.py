"""`python -m harness`: one job or a sweep under `hydra.main`, from the arguments to the exit status."""

import logging
import os
import signal
import sys
import traceback
import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from ..errors import InputError, one_line
from ..running.launch import Launch
from ..running.pool import close_workers
from ..running.runner import override_key, run_job
from ..running.sweep import Sweep
from ..tracking import conceal, locate, without_secrets
from . import completion, objective, plan
from .arguments import Arguments, read_arguments
from .composition import explaining, search_also

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return Command(read_arguments(sys.argv[1:] if argv is None else argv)).run()
    except (InputError, OSError) as error:
        print(f"error: {without_secrets(one_line(error))}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    finally:
        close_workers()


class JobFunction:
    """What Hydra calls for each job. Launchers pickle it."""

    launch: Launch
    record: Mapping[str, Any] = {}
    """Of the last job in this process."""

    def __call__(self, config: DictConfig) -> float | list[float] | None:
        self.record = run_job(self.launch, HydraConfig.get(), config, self._announce)
        return objective.value(config, self.record)

    def _announce(self, record: Mapping[str, Any], folder: Path) -> None:
        job, trace = record["job"], folder / "traceback.txt"
        if self.launch.is_sweep:
            outcome = "reused an earlier result" if record.get("reused") else record["status"]
            print(f"[{job['number'] + 1}] {job['name']}: {outcome}", flush=True)
            return
        if record["summary"]:
            print(f"{job['name']}\n\n{record['summary']}\n\nResult: {folder / 'result.json'}", flush=True)
        if record["status"] != "ok":
            print(
                f"{record['status']}: {record['message']}" + f" (see {trace})" * trace.exists(),
                file=sys.stderr,
            )


class Command:
    current: ClassVar["Command"]
    """For `Hooks`, which Hydra builds from its name alone."""

    def __init__(self, arguments: Arguments) -> None:
        self.arguments, self.job = arguments, JobFunction()
        self.sweep: Sweep | None = None
        self.objectives: list[str] = []

    def run(self) -> int:
        try:
            self._run_hydra()
        except (KeyboardInterrupt, Exception) as error:
            if self.sweep is None:
                raise
            return self._close(self.sweep, error)
        if self.sweep:
            return self._close(self.sweep, None)
        if not (record := self.job.record):
            return 0
        if record.get("bad_input"):
            raise InputError(record["message"])
        if record["logged"] and record["summary"]:
            print(self.job.launch.store.how_to_open(record["job"]["experiment"]))
        objective.require_measured(self.objectives, [record])
        return 0 if record["status"] == "ok" else FAILED

    def start_job(self, config: DictConfig) -> None:
        plan.conceal_store(config)
        here = Path.cwd()
        folders = tuple(map(str, [here, *self.arguments.folders]))
        self.objectives = objective.names(config)
        self.job.launch = Launch(
            uuid.uuid4().hex, here, conceal(locate(config.tracking.uri, here).uri), folders
        )
        sys.path += [folder for folder in folders if folder not in sys.path]

    def start_sweep(self, config: DictConfig) -> None:
        """A mistyped sweep fails here, before any job runs or the store is touched."""
        self.start_job(config)
        # Read before any job is composed, since that fixes the time in its name.
        folder = Path(config.hydra.sweep.dir).resolve()
        loader = plan.SweepLoader(original := GlobalHydra.instance().config_loader())
        # The one use of Hydra's internals: nothing public replaces the loader that a sweep gets.
        GlobalHydra.instance().hydra.config_loader = loader  # type: ignore[union-attr]
        typed = [
            each for each in config.hydra.overrides.task if not override_key(each).startswith("tracking")
        ]
        if files := plan.one_job_a_file(config, plan.read_axes(config, original)):
            config.hydra.overrides.task.append(files)
        axes = plan.read_axes(config, original)
        varied = tuple(axis.key_or_group for axis in axes.values() if axis.is_sweep_override())
        if any(key.startswith("tracking") for key in varied):
            raise InputError("a sweep logs to one store and one experiment: give tracking a single value")
        jobs = []
        if config.hydra.sweeper._target_.endswith(".BasicSweeper"):
            loader.check(config, jobs := plan.grid(axes))
        elif not self.objectives:
            raise InputError("this sweeper tunes a metric: name it, as in objective=hit_rate")
        # For a trial without a value it blames the type of None. `objective.value` has given the cause.
        logging.getLogger("hydra_plugins.hydra_optuna_sweeper").setLevel(logging.CRITICAL)
        launch = replace(self.job.launch, sweep_overrides=tuple(typed), varied=varied)
        self.sweep = Sweep(launch, folder, str(config.tracking.experiment), len(jobs))
        self.job.launch = self.sweep.launch

    def _run_hydra(self) -> None:
        given, Command.current = self.arguments, self
        completes = "--shell-completion" in given.flags
        search_also([*given.folders, *(completion.prepare_query() if completes else [])])
        # An override, so that a config from --config-path gets the hooks too.
        hooks = [f"++hydra.callbacks.harness._target_={__name__}.Hooks"] * given.runs_jobs
        sys.argv[1:] = [*given.overrides, *hooks, *given.flags]
        # Hydra then raises its errors, where it would print a traceback and exit.
        os.environ["HYDRA_FULL_ERROR"] = "1"
        with explaining(given.config_path, given.config_name, given.overrides):
            try:
                hydra.main(given.config_path, given.config_name, version_base="1.3")(self.job)()
            except _Refusal as refusal:
                raise refusal.args[0] from None
        if completes and {"install=bash", "install=zsh"} & set(given.overrides):
            print(completion.BASH_SCRIPT)

    def _close(self, sweep: Sweep, error: BaseException | None) -> int:
        interrupted = isinstance(error, KeyboardInterrupt)
        if error and not interrupted:
            try:
                _wait_for_submitted_jobs(error)
            except KeyboardInterrupt:
                interrupted = True
        records = sweep.records()
        if interrupted:
            print("interrupted: run the same command again to do the rest", file=sys.stderr)
        elif error:
            reason = sweep.launch.store.address.redact(one_line(error))[:300]
            print(f"error: {'the sweep was cut short: ' * bool(records)}{reason}", file=sys.stderr)
        all_ok = sweep.close([objective.with_cells(self.objectives, each) for each in records], interrupted)
        if interrupted:
            return INTERRUPTED
        objective.require_measured(self.objectives, records)
        if self.objectives and not error and (best := sweep.folder / "optimization_results.yaml").exists():
            print(f"\n{best.read_text(encoding='utf-8')}", end="")
        if isinstance(error, InputError) and not records:
            return BAD_INPUT
        return 0 if all_ok and records and not error else FAILED


class _Refusal(BaseException):
    """Carries an error out of a callback. Hydra would turn an `Exception` into a warning, and go on."""


class Hooks(Callback):
    def on_run_start(self, config: DictConfig, **_: Any) -> None:
        self._start(Command.current.start_job, config)

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        self._start(Command.current.start_sweep, config)

    @staticmethod
    def _start(start: Callable[[DictConfig], None], config: DictConfig) -> None:
        try:
            start(config)
        except Exception as error:
            raise _Refusal(error) from None


def _wait_for_submitted_jobs(error: BaseException) -> None:
    """submitit's launcher raises at the first job that is lost, while the others are queued or running.

    It hands their handles to nobody, so they are read from its frame.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_globals["__name__"].startswith("hydra_plugins.hydra_submitit_launcher"):
            for job in frame.f_locals.get("jobs", ()):
                job.wait()
