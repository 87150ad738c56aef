"""Where Hydra finds configs, and how its errors are worded."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, ClassVar

from hydra import initialize_config_dir, initialize_config_module
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from ..errors import InputError, require_choice
from ..tracking import without_secrets
from .usage import config_folder

ENTRY_POINTS = "harness.plugins"
_CONFIG_ERRORS = (HydraException, OmegaConfBaseException, YAMLError)


class _SearchPath(SearchPathPlugin):
    folders: ClassVar[Sequence[Path]] = ()

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        # Again, for when --config-path has taken its place.
        search_path.append("harness", f"file://{config_folder()}")
        for entry in entry_points(group=ENTRY_POINTS):
            search_path.append(entry.name, f"pkg://{entry.module}")
        for folder in self.folders:
            search_path.append("command-line", f"file://{folder}")


def search_also(folders: Sequence[Path]) -> None:
    """Have Hydra search our configs, then those of installed plugins, then these folders."""
    _SearchPath.folders = folders
    Plugins.instance().register(_SearchPath)


@contextmanager
def config_loader(path: str) -> Iterator[ConfigLoader]:
    initialize = initialize_config_module if path.startswith("pkg://") else initialize_config_dir
    with initialize(path.removeprefix("pkg://"), job_name="harness", version_base="1.3"):
        yield GlobalHydra.instance().config_loader()


@contextmanager
def explaining(path: str, name: str, overrides: Sequence[str]) -> Iterator[None]:
    """Turns an error of Hydra's into one line, with the fix where one can be guessed."""
    try:
        yield
    except _CONFIG_ERRORS as error:
        with config_loader(path) as loader:
            raise InputError(_explain(error, loader, name, overrides)) from None


def _explain(error: Exception, loader: ConfigLoader, config_name: str, overrides: Sequence[str]) -> str:
    text = str(error).strip()
    if isinstance(error, OverrideParseException):
        override = without_secrets(error.override)
        key, equals, value = override.partition("=")
        fix = f"""quote the value, as in '{key}="{value}"'""" if equals else "write settings as key=value"
        return f"cannot read {override!r}: {fix}"
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, name = error.missing_cfg_file.rpartition("/")
        try:
            require_choice(group, name, error.options)
        except InputError as refusal:
            return str(refusal)
    if match := re.match(r"Could not override '([^']+)'", text):
        return _unknown_key(match[1], loader, config_name, overrides)
    if match := re.match(r"Ambiguous value for argument '(.+)'", text):
        return f"{match[1]} lists several values: add -m to sweep over them, or write [a,b] for a list"
    return " ".join(text.split("Config search path")[0].split())


def _unknown_key(key: str, loader: ConfigLoader, config_name: str, overrides: Sequence[str]) -> str:
    groups = loader.list_groups("")
    parent, _, leaf = key.rpartition(".")
    options = loader.get_group_options(parent) if parent in groups else []

    def settings(option: str) -> Any:
        path = f"{parent}/{option}"
        return next(each for each in loader.get_sources() if each.is_config(path)).load_config(path).config

    if owners := [option for option in options if leaf in settings(option)]:
        return f"the chosen {parent} has no setting {leaf}: it belongs to {parent}={', '.join(owners)}"
    choices = [each.split(",")[0] for each in overrides if each.partition("=")[0] in groups]
    node = OmegaConf.select(loader.load_configuration(config_name, choices, RunMode.RUN), parent)
    names = node if isinstance(node, DictConfig) else []
    known = [f"{parent}.{name}".lstrip(".") for name in names if name not in ("_target_", "hydra")]
    close = get_close_matches(key, known, n=1, cutoff=0.8)
    hint = f"known are {', '.join(known)}" if known else "see python -m harness --help"
    return f"unknown setting {key}: " + (f"did you mean {close[0]}?" if close else hint)
