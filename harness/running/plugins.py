"""Building plugins from their config, without the core importing any of them."""

import inspect
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from ..errors import InputError


def plugin_class(config: Mapping[str, Any]) -> Any:
    if "_target_" not in config:
        raise InputError("the plugin's YAML file needs a line `_target_: module.Class`")
    try:
        return resolve_name(config["_target_"])
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import {config['_target_']}: {error}") from error


def build_plugin(config: Mapping[str, Any], offered: Mapping[str, Any] | None = None) -> Any:
    """Instantiate `_target_` with the other keys, and those of `offered` that its constructor names."""
    factory = plugin_class(config)
    signature = inspect.signature(factory)
    settings = {key: value for key, value in config.items() if not key.startswith("_")}
    settings |= {key: value for key, value in (offered or {}).items() if key in signature.parameters}
    try:
        signature.bind(**settings)
    except TypeError as error:
        raise InputError(f"{config['_target_']}: {error}") from None
    if "_target_" in repr(settings):
        from hydra.utils import instantiate

        settings = instantiate(settings, _convert_="all")
    return factory(**settings)
