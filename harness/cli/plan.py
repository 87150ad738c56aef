"""The jobs of a sweep, and their configs."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import compress, product
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from omegaconf import DictConfig, OmegaConf

from ..errors import InputError
from ..running.plugins import plugin_class
from ..tracking import conceal
from .arguments import quoted

_PATH = "dataset.path"


def read_axes(config: DictConfig, loader: ConfigLoader) -> dict[str, Override]:
    """The last override of each key, from the sweeper's own parameters and from the command line."""
    preset = OmegaConf.select(config, "hydra.sweeper.params") or {}
    lines = [*(f"{key!s}={value}" for key, value in preset.items()), *config.hydra.overrides.task]
    return {each.get_key_element(): each for each in OverridesParser.create(loader).parse_overrides(lines)}


def one_job_a_file(config: DictConfig, axes: dict[str, Override]) -> str | None:
    """The override that lists the files of a folder or a pattern, if the dataset reads files."""
    dataset, axis = config.get("dataset") or {}, axes.get(_PATH)
    if "path" not in dataset or not (files_at := getattr(plugin_class(dataset), "files_at", None)):
        return None
    if axis and axis.is_discrete_sweep():
        paths = [getattr(path, "text", path) for path in axis.sweep_iterator()]
    else:
        paths = [OmegaConf.select(config, _PATH, throw_on_resolution_failure=False)]
        # The sweeper's own parameters are not part of this config.
        paths = [axis.value()] if axis and paths == [None] else paths
    names = [str(path) for path in paths if path is not None]
    files = list(dict.fromkeys(file for name in names for file in files_at(name)))
    return None if files == names else f"{_PATH}={','.join(map(quoted, files))}"


def grid(axes: dict[str, Override]) -> list[list[str]]:
    """The overrides of each job, as Hydra's basic sweeper lists them."""
    lines = []
    for key, axis in axes.items():
        if axis.is_sweep_override() and not axis.is_discrete_sweep():
            raise InputError(f"{axis.input_line} lists no values: use range(...), or hydra/sweeper=optuna")
        values = (
            axis.sweep_string_iterator() if axis.is_sweep_override() else [axis.get_value_element_as_str()]
        )
        lines.append([f"{key}={value}" for value in values])
        if not lines[-1]:
            raise InputError(f"the sweep has no jobs, since {axis.input_line} has no values")
    return [list(job) for job in product(*lines)]


def conceal_store(config: DictConfig) -> None:
    """Keep a password that a config file gives out of the copies that Hydra saves."""
    if (uri := config.tracking.uri) and (public := conceal(str(uri))) != str(uri):
        config.tracking.uri = public


class SweepLoader:
    """Hydra's loader, but of jobs that differ only in plain values it composes just the first.

    Hydra reads and merges every file twice for each job, which takes longer than all the rest of a quick one.
    """

    def __init__(self, loader: ConfigLoader) -> None:
        self.loader = loader
        self._is_group: dict[str, bool] = {}
        self._composed: dict[tuple[str, ...], DictConfig] = {}
        self._checked: dict[tuple[str, ...], DictConfig] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return SweepLoader, (self.loader,)

    def check(self, master_config: DictConfig, jobs: Sequence[list[str]]) -> None:
        self._checked = {tuple(job): self.load_sweep_config(master_config, job) for job in jobs}

    def load_sweep_config(self, master_config: DictConfig, sweep_overrides: list[str]) -> DictConfig:
        if tuple(sweep_overrides) in self._checked:
            return self._checked[tuple(sweep_overrides)]
        parsed = OverridesParser.create().parse_overrides(sweep_overrides)
        plain = [self._is_plain(each, parsed, master_config) for each in parsed]
        shape = tuple(
            each.get_key_element() if is_plain else str(each.input_line)
            for each, is_plain in zip(parsed, plain, strict=True)
        )
        if shape not in self._composed:
            self._composed[shape] = self.loader.load_sweep_config(master_config, sweep_overrides)
        config = deepcopy(self._composed[shape])
        for each in compress(parsed, plain):
            OmegaConf.update(config, each.key_or_group, each.value())
        own = [each for each in parsed if not each.is_hydra_override()]
        config.hydra.overrides.task = [each.input_line for each in own]
        style = config.hydra.job.config.override_dirname
        named = sorted(str(each.input_line) for each in own if each.key_or_group not in style.exclude_keys)
        config.hydra.job.override_dirname = style.item_sep.join(named).replace("=", style.kv_sep)
        conceal_store(config)
        return config

    def _is_plain(self, override: Override, parsed: Sequence[Override], master_config: DictConfig) -> bool:
        """Whether it sets one number or word, which no other override touches."""

        def is_group(key: str) -> bool:
            if key not in self._is_group:
                name, others = master_config.hydra.job.config_name, list(master_config.hydra.overrides.hydra)
                self._is_group[key] = bool(
                    self.loader.get_group_options(key, config_name=name, overrides=others)
                )
            return self._is_group[key]

        key = f"{override.key_or_group}."
        others = [
            f"{each.key_or_group}."
            for each in parsed
            if each is not override and not is_group(each.key_or_group)
        ]
        return not (
            override.is_delete()
            or override.is_hydra_override()
            or is_group(override.key_or_group)
            or isinstance(override.value(), dict | list)
            or any(key.startswith(other) or other.startswith(key) for other in others)
        )
