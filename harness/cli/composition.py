"""Sets Hydra up: where configs are found, and how its errors are worded.

`hydra.main` offers no place for plugin folders, a sweep's start and end, or an exit status, so this module
and `main.py` use the classes beneath it. That is why Hydra's version is pinned to 1.3.
"""

import re
from collections.abc import Sequence
from copy import deepcopy
from difflib import get_close_matches
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl, get_overrides_dirname
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from ..errors import InputError, require_choice
from .usage import config_folder

ENTRY_POINTS = "harness.plugins"
CONFIG_ERRORS = (HydraException, OmegaConfBaseException, YAMLError)


class SweepLoader(ConfigLoaderImpl):
    """Hydra would read and merge every file for each job of a sweep, twice. This does it once a choice."""

    def __init__(self, search_path: Any) -> None:
        super().__init__(search_path)
        self._by_choices: dict[tuple[str, ...], DictConfig] = {}
        self._checked: dict[tuple[str, ...], DictConfig] = {}

    def check_jobs(self, master_config: DictConfig, plan: Sequence[Sequence[str]]) -> None:
        self._checked = {tuple(each): self.load_sweep_config(master_config, list(each)) for each in plan}

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        if tuple(sweep_overrides) in self._checked:
            return self._checked[tuple(sweep_overrides)]
        parsed = OverridesParser.create().parse_overrides(sweep_overrides)
        values = [each for each in parsed if not self.repository.group_exists(each.key_or_group)]
        if any(each.is_hydra_override() for each in values):
            return super().load_sweep_config(master_config, sweep_overrides)
        choices = tuple(
            line for line, each in zip(sweep_overrides, parsed, strict=True) if each not in values
        )
        if choices not in self._by_choices:
            self._by_choices[choices] = super().load_sweep_config(master_config, list(choices))
        config = deepcopy(self._by_choices[choices])
        self._apply_overrides_to_config(values, config)
        own = [each for each in parsed if not each.is_hydra_override()]
        config.hydra.overrides.task = [each.input_line for each in own]
        config.hydra.job.override_dirname = get_overrides_dirname(
            own, **config.hydra.job.config.override_dirname
        )
        return config

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_by_choices": {}, "_checked": {}}


def start_hydra(config_dir: str | None) -> Hydra:
    version.setbase("1.3")
    search_path = create_config_search_path(f"file://{config_folder()}")
    sources = {entry.name: f"pkg://{entry.module}" for entry in entry_points(group=ENTRY_POINTS)}
    if config_dir is not None:
        if not Path(config_dir).is_dir():
            raise InputError(f"--config-dir {config_dir} is not a folder")
        sources["command-line"] = f"file://{Path(config_dir).resolve()}"
    for provider, path in sources.items():
        search_path.prepend(provider, path, anchor=SearchPathQuery(provider="schema"))
    hydra = Hydra("harness", SweepLoader(search_path))
    GlobalHydra.instance().initialize(hydra)
    return hydra


def explain(error: Exception, hydra: Hydra, overrides: Sequence[str]) -> str:
    """One line for an error that Hydra raised while composing, with the fix where one can be guessed."""
    text = str(error).strip()
    if isinstance(error, OverrideParseException):
        key, equals, value = error.override.partition("=")
        fix = f"""quote the value, as in '{key}="{value}"'""" if equals else "write settings as key=value"
        return f"cannot read {error.override!r}: {fix}"
    if isinstance(error, MissingConfigException) and error.missing_cfg_file and error.options:
        group, _, name = error.missing_cfg_file.rpartition("/")
        try:
            require_choice(group, name, error.options)
        except InputError as refusal:
            return str(refusal)
    if match := re.match(r"Could not override '([^']+)'", text):
        return _unknown_key(match[1], hydra, overrides)
    if match := re.match(r"Ambiguous value for argument '(.+)'", text):
        return f"{match[1]} lists several values: add -m to sweep over them, or write [a,b] for a list"
    return " ".join(text.split("Config search path")[0].split())


def _unknown_key(key: str, hydra: Hydra, overrides: Sequence[str]) -> str:
    loader: Any = hydra.config_loader
    groups = loader.list_groups("")
    parent, _, leaf = key.rpartition(".")
    options = loader.get_group_options(parent) if parent in groups else []
    if owners := [
        name for name in options if leaf in loader.repository.load_config(f"{parent}/{name}").config
    ]:
        return f"the chosen {parent} has no setting {leaf}: it belongs to {parent}={', '.join(owners)}"
    choices = [each.split(",")[0] for each in overrides if each.partition("=")[0] in groups]
    node = OmegaConf.select(loader.load_configuration("config", choices, RunMode.RUN), parent)
    names = node if isinstance(node, DictConfig) else []
    known = [f"{parent}.{name}".lstrip(".") for name in names if name not in ("_target_", "hydra")]
    close = get_close_matches(key, known, n=1, cutoff=0.8)
    hint = f"known are {', '.join(known)}" if known else "see python -m harness --help"
    return f"unknown setting {key}: " + (f"did you mean {close[0]}?" if close else hint)
