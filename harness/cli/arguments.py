"""The command line, read first by us and then by `hydra.main`.

Hydra alone wants all settings side by side, keeps one --config-dir, and saves every word that it is given.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException

from ..errors import InputError
from ..running.runner import override_key
from ..tracking import conceal
from .usage import config_folder


@dataclass(frozen=True)
class Arguments:
    overrides: list[str]
    flags: list[str]
    """For Hydra."""
    config_path: str
    config_name: str
    folders: list[Path]
    """Of plugins, in the order given."""
    runs_jobs: bool


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}: see python -m harness --help")


def read_arguments(words: Sequence[str]) -> Arguments:
    parser = _Parser(add_help=False)
    add = parser.add_argument
    add("overrides", nargs="*")
    add("--config-dir", "-cd", action="append", default=[])
    add("--config-path", "-cp")
    add("--config-name", "-cn", default="config")
    add("--cfg", "-c")
    add("--package", "-p")
    add("--info", "-i", nargs="?", const="all")
    for names in (
        "--multirun -m",
        "--run -r",
        "--shell-completion -sc",
        "--resolve",
        "--hydra-help",
        "--version",
    ):
        add(*names.split(), action="store_true")
    given = parser.parse_intermixed_args(words)

    if given.cfg:
        flags = [f"--cfg={given.cfg}", *["--resolve"] * given.resolve]
        flags += [f"--package={given.package}"] * bool(given.package)
    elif given.resolve:
        raise InputError("--resolve needs --cfg job")
    else:
        asked = [name for name in ("version", "hydra_help", "shell_completion") if vars(given)[name]]
        flags = [f"--info={given.info}"] if given.info else [f"--{name.replace('_', '-')}" for name in asked]
    folders = [plugin_folder("--config-dir", each) for each in given.config_dir]
    config_path = given.config_path or str(config_folder())
    if given.config_path and not config_path.startswith("pkg://"):
        # Hydra would start a relative path from this package.
        folders.insert(0, plugin_folder("--config-path", config_path))
        config_path = str(folders[0])
    overrides = [_without_secret(each) for each in given.overrides]
    multirun = ["--multirun"] * given.multirun
    return Arguments(overrides, flags or multirun, config_path, given.config_name, folders, not flags)


def plugin_folder(flag: str, path: str) -> Path:
    if not (folder := Path(path).expanduser()).is_dir():
        raise InputError(f"{flag} {path} is not a folder")
    return folder.resolve()


def quoted(text: str) -> str:
    """As the value of an override."""
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def _without_secret(override: str) -> str:
    if override_key(override) not in ("tracking", "tracking.uri") or "${" in override:
        return override
    key, _, text = override.partition("=")
    try:
        value = OverridesParser.create().parse_override(override).value()
    except HydraException:
        value = text
    if isinstance(value, dict):
        uri = str(value.get("uri"))
        return override.replace(uri, conceal(uri))
    uri = value if isinstance(value, str) else text
    return override if (public := conceal(uri)) == uri else f"{key}={quoted(public)}"
