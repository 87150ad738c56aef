"""Which runs are on the same dataset, and which are of the same method. Only those are ever pooled."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Record = Mapping[str, Any]
Budget = tuple[str, ...]
Settings = tuple[tuple[str, str], ...]

_SCORING = "format"
_ALWAYS_NAMED = ("noise", "outliers", _SCORING)


@dataclass(frozen=True, eq=False)
class Dataset:
    """One problem with one set of settings. Its seeds are samples of it."""

    label: str
    problem: str
    settings: Settings
    version: int
    """Above 1 if the same settings and seed once gave other data, as after a file was edited."""

    @property
    def noise(self) -> float:
        text = dict(self.settings).get("noise", "0")
        return float(text) if re.fullmatch(r"[\d.]+(e[+-]\d+)?", text) else 0.0

    @property
    def outdated(self) -> bool:
        return _SCORING in dict(self.settings)

    @property
    def family(self) -> tuple[str, Settings, int]:
        """Equal for datasets that differ only in their noise."""
        return self.problem, tuple(item for item in self.settings if item[0] != "noise"), self.version


@dataclass(frozen=True, eq=False)
class Method:
    """One method with one budget. A setting may differ between datasets, but never on one."""

    label: str
    budget: str
    settings: Mapping[str, Sequence[str]]
    """Every value that each setting took."""

    @property
    def per_dataset(self) -> list[str]:
        return [key for key, values in self.settings.items() if len(values) > 1]


def is_outdated(record: Record) -> bool:
    """Whether an earlier judge scored it."""
    return record.get("format") == 1 and record["job"]["task"] == "benchmark"


def group_config(record: Record, role: int) -> Mapping[str, Any]:
    """The config of the problem (role 0) or of the method (role 1)."""
    job = record["job"]
    groups = list(job["choices"])
    return job["config"][groups[role]] if groups else {}


def identify_datasets(records: Sequence[Record]) -> list[Dataset]:
    """The dataset of each record."""
    histories: dict[tuple[str, Settings], list[dict[str, str]]] = defaultdict(list)
    current: dict[tuple[str, Settings], int] = {}
    keys = []
    for record in records:
        config, job = group_config(record, 0), record["job"]
        # Scores of another format mean something else, so their runs count as on another dataset.
        key = (
            job["problem"],
            _settings({**config, _SCORING: 1 if is_outdated(record) else None}),
        )
        current[key] = _version(histories[key], current.get(key), str(config.get("seed")), job["digest"])
        keys.append((*key, current[key]))

    siblings = defaultdict(list)
    for problem, settings in histories:
        siblings[problem].append(settings)
    varying = {problem: _varying(each) for problem, each in siblings.items()}
    datasets = {}
    for problem, settings, version in set(keys):
        shown = [
            f"{key}={value}"
            for key, value in settings
            if (value != "0" if key in _ALWAYS_NAMED else key in varying[problem])
        ]
        shown += [f"data version {version}"] * (len(histories[problem, settings]) > 1)
        datasets[problem, settings, version] = Dataset(_label(problem, shown), problem, settings, version)
    return [datasets[key] for key in keys]


def identify_methods(records: Sequence[Record], datasets: Sequence[Dataset]) -> list[Method]:
    """The method of each record."""
    facts = [
        (record["job"]["method"], _budget(record["job"]), _method_settings(record)) for record in records
    ]
    on_one_dataset = defaultdict(set)
    budgets = defaultdict(set)
    for (name, budget, settings), dataset in zip(facts, datasets, strict=True):
        on_one_dataset[name, budget, dataset].add(settings)
        budgets[name].add(budget)
    splitting: dict[tuple[str, Budget], set[str]] = defaultdict(set)
    for (name, budget, _), variants in on_one_dataset.items():
        splitting[name, budget] |= _varying(variants)

    keys = {
        (name, budget, settings): (
            name,
            budget,
            tuple(item for item in settings if item[0] in splitting[name, budget]),
        )
        for name, budget, settings in set(facts)
    }
    members = defaultdict(list)
    for (_, _, settings), key in keys.items():
        members[key].append(dict(settings))
    methods = {}
    for (name, budget, own), configs in members.items():
        shown = [f"{key}={value}" for key, value in own]
        shown += [part for part in budget if not all(part in other for other in budgets[name])]
        values = {
            key: sorted({config.get(key, "null") for config in configs}, key=natural_order)
            for key in sorted(set().union(*configs))
        }
        methods[name, budget, own] = Method(_label(name, shown), ", ".join(budget), values)
    return [methods[keys[fact]] for fact in facts]


def natural_order(text: str) -> str:
    """A sort key that puts z2 before z10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), text)


def _version(history: list[dict[str, str]], current: int | None, seed: str, digest: str) -> int:
    """`history` holds each version's digest by seed. A new seed joins the version that was last seen."""
    for version, digests in enumerate(history, 1):
        if digests.get(seed) == digest:
            return version
    if current is None or seed in history[current - 1]:
        unseen = [
            version
            for version in range((current or 0) + 1, len(history) + 1)
            if seed not in history[version - 1]
        ]
        history += [] if unseen else [{}]
        current = unseen[0] if unseen else len(history)
    history[current - 1][seed] = digest
    return current


def _method_settings(record: Record) -> Settings:
    task = {f"task.{key}": value for key, value in record["job"]["config"].get("task", {}).items()}
    task.pop("task._target_", None)
    return _settings({**group_config(record, 1), **task})


def _budget(job: Mapping[str, Any]) -> Budget:
    config, threads = job["config"], job["threads"]
    parts = ["no timeout" if job["timeout"] is None else f"{_text(job['timeout'])} s"]
    parts.append(f"{threads} thread{'s' * (threads != 1)}")
    parts += [f"{_text(limit)} GB"] if (limit := config.get("memory_limit_gb")) else []
    parts += [device] if (device := config.get("device", "cpu")) != "cpu" else []
    return tuple(parts)


def _settings(config: Mapping[str, Any]) -> Settings:
    return tuple(
        sorted((key, _text(value)) for key, value in config.items() if key != "seed" and value is not None)
    )


def _text(value: object) -> str:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, sort_keys=True, ensure_ascii=False)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _varying(variants: Iterable[Settings]) -> set[str]:
    sets = [set(settings) for settings in variants]
    return {key for key, _ in set.union(*sets) - set.intersection(*sets)}


def _label(name: str, details: Sequence[str]) -> str:
    return f"{name} ({', '.join(details)})" if details else name
