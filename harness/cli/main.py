"""`python -m harness`: one job or a sweep, from the arguments to the exit status."""

import signal
import sys
import uuid
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra._internal.hydra import Hydra
from hydra._internal.utils import get_args_parser
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.plugins import Plugins
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf

from ..errors import InputError, one_line
from ..running.pool import close_workers
from ..running.runner import Launch, open_store, override_key, run_job
from ..running.sweep import Sweep
from ..tracking import resolve_uri
from .composition import CONFIG_ERRORS, SweepLoader, explain, start_hydra

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    parser = get_args_parser()
    parser.prog, parser.usage = "python -m harness", "%(prog)s [key=value ...] [-m] (see --help)"
    arguments = parser.parse_intermixed_args(argv)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        hydra = start_hydra(arguments.config_dir)
        try:
            return _dispatch(hydra, parser, arguments)
        except CONFIG_ERRORS as error:
            raise InputError(explain(error, hydra, arguments.overrides)) from None
    except (InputError, OSError) as error:
        print(f"error: {one_line(error)}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return INTERRUPTED
    finally:
        close_workers()


def _dispatch(hydra: Hydra, parser: Any, arguments: Namespace) -> int:
    name, overrides = arguments.config_name or "config", arguments.overrides
    if arguments.hydra_help:
        hydra.hydra_help(name, parser, arguments)
    elif arguments.cfg:
        hydra.show_cfg(name, overrides, arguments.cfg, arguments.package, arguments.resolve)
    elif arguments.info:
        hydra.show_info(arguments.info, name, overrides)
    else:
        config = hydra.compose_config(name, overrides, RunMode.MULTIRUN, validate_sweep_overrides=False)
        folders = [Path.cwd(), *([Path(arguments.config_dir).resolve()] if arguments.config_dir else [])]
        launch = Launch(
            uuid.uuid4().hex, resolve_uri(config.tracking.uri, Path.cwd()), tuple(map(str, folders))
        )
        if arguments.multirun or config.hydra.mode == RunMode.MULTIRUN:
            return _run_sweep(hydra, name, overrides, launch)
        return _run_single(hydra, name, overrides, launch)
    return 0


def _job(launch: Launch, config: DictConfig) -> dict[str, Any]:
    record = run_job(launch, HydraConfig.get(), config)
    if launch.is_sweep:
        outcome = "reused an earlier result" if record.get("reused") else record["status"]
        print(f"[{record['job']['number'] + 1}] {record['job']['name']}: {outcome}", flush=True)
    return record


def _run_single(hydra: Hydra, name: str, overrides: list[str], launch: Launch) -> int:
    returned = hydra.run(name, partial(_job, launch), overrides)
    record = returned.return_value
    if record.get("bad_input"):
        raise InputError(record["message"])
    folder = Path(returned.hydra_cfg["hydra"].runtime.output_dir) if returned.hydra_cfg else Path()
    if record["summary"]:
        print(f"{record['job']['name']}\n\n{record['summary']}\n\nResult: {folder / 'result.json'}")
        if record["logged"]:
            print(
                open_store(launch.store_uri).how_to_open(
                    str(returned.cfg and returned.cfg.tracking.experiment)
                )
            )
    if record["status"] == "ok":
        return 0
    trace = folder / "traceback.txt"
    print(
        f"{record['status']}: {record['message']}" + (f" (see {trace})" if trace.exists() else ""),
        file=sys.stderr,
    )
    return FAILED


def _run_sweep(hydra: Hydra, name: str, overrides: list[str], launch: Launch) -> int:
    loader = hydra.config_loader
    assert isinstance(loader, SweepLoader)
    config = hydra.compose_config(name, [*overrides, "hydra.mode=MULTIRUN"], RunMode.MULTIRUN, True)
    preset = [
        f"{key}={value}" for key, value in (OmegaConf.select(config, "hydra.sweeper.params") or {}).items()
    ]
    parsed = OverridesParser.create(loader).parse_overrides([*preset, *overrides])
    varies = {override_key(each.input_line or ""): each.is_sweep_override() for each in parsed}
    varied = tuple(key for key, is_swept in varies.items() if is_swept)
    if any(key.startswith("tracking") for key in varied):
        raise InputError("a sweep logs to one store and one experiment: give tracking a single value")

    folder = Path(config.hydra.sweep.dir).resolve()
    sweep = Sweep(open_store(launch.store_uri), str(config.tracking.experiment), overrides, folder)
    basic = config.hydra.sweeper._target_.endswith(".BasicSweeper")
    plan = BasicSweeper.split_arguments(parsed, None)[0] if basic else []
    # A mistyped sweep fails here, before any job runs or the store is touched.
    loader.check_jobs(config, plan)
    sweep.open()
    job = partial(_job, replace(launch, is_sweep=True, sweep_run=sweep.run, varied=varied))
    callbacks = Callbacks(config)
    interrupted = broken = False
    try:
        callbacks.on_multirun_start(config=config, config_name=name)
        context = HydraContext(loader, callbacks)
        sweeper = Plugins.instance().instantiate_sweeper(
            config=config, hydra_context=context, task_function=job
        )
        sweeper.sweep(list(config.hydra.overrides.task))
        callbacks.on_multirun_end(config=config, config_name=name)
    except KeyboardInterrupt:
        interrupted = True
        print("interrupted: run the same command again to do the rest", file=sys.stderr)
    except Exception as error:
        broken = True
        print(f"error: the launcher failed: {one_line(error)}", file=sys.stderr)
    all_ok = sweep.close(launch.token, len(plan), interrupted)
    return INTERRUPTED if interrupted else 0 if all_ok and not broken else FAILED
