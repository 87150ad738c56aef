"""The settings of a user's potential, checked and handed to the sampler."""

import hashlib
import logging
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness.algebra.formula import COMPLEX_FUNCTIONS
from harness.cache import source_digest
from harness.errors import InputError, require_choice, require_integer, require_number, require_positive
from harness.potentials.cloud import CriticalCloud
from harness.potentials.landscape import FormulaLandscape, Landscape

from ..sampling.sampler import Sampler
from . import settings
from .model import Model, real_names
from .reading import Reader, without_name

_LETTERS = {"expression": "V", "superpotential": "W", "kahler": "K"}


class Potential:
    """Critical points of `expression`, of `function` (in PyTorch), or of a `superpotential` and `kahler`.

    The function takes a tensor for each field or, if `fields` names them, one (n, d) tensor.
    `held` fields are fixed after differentiating, so their equations must hold too.
    `model` is a YAML file with any of the settings that describe the model. See docs/discovery.md.
    """

    def __init__(
        self,
        expression: str | None = None,
        function: str | Callable[..., Any] | None = None,
        fields: Sequence[str] | None = None,
        held: Mapping[str, float | str] | None = None,
        box: Any = None,
        exponentiate: Sequence[str] | None = None,
        level: float | None = None,
        n_points: int = 10_000,
        seed: int = 0,
        method: str = "fast",
        device: str = "cpu",
        noise: float = 0.0,
        outliers: float = 0.0,
        *,
        superpotential: str | None = None,
        kahler: str | None = None,
        complex: Sequence[str] | None = None,
        couplings: Mapping[str, float | str] | None = None,
        definitions: Mapping[str, str] | None = None,
        metric: Any = None,
        periodic: Sequence[str] | Mapping[str, float | str] | None = None,
        spacetime: int | None = None,
        model: str | Path | None = None,
    ) -> None:
        self.sampler = Sampler(n_points, seed, method, device, noise, outliers)
        given: dict[str, Any] = {
            "expression": expression,
            "function": function,
            "superpotential": superpotential,
            "kahler": kahler,
            "fields": fields,
            "complex": complex,
            "couplings": couplings,
            "definitions": definitions,
            "metric": metric,
            "periodic": periodic,
            "spacetime": spacetime,
            "held": held,
            "box": box,
            "exponentiate": exponentiate,
            "level": level,
        }
        self._configure(given if model is None else settings.with_file(model, given))

    def generate(self) -> CriticalCloud:
        cloud = self.sampler.cloud("potential", self._key, self.space, self.level, **self._facts)
        isolated = ["The critical points seem isolated: the sampler met no family."] * (cloud.dimension == 0)
        for note in [*cloud.notes, *isolated]:
            logging.getLogger(__name__).warning(note)
        return cloud

    def explore(self, seconds: float) -> CriticalCloud:
        """Critical points at every value of V, for `task=discover`."""
        if self.sampler.noise or self.sampler.outliers:
            return self.generate()
        return self.sampler.survey("potential", self._key, self.space, self.level, seconds, **self._facts)

    def _configure(self, given: Mapping[str, Any]) -> None:
        if sum(given[name] is not None for name in ("expression", "function", "superpotential")) != 1:
            raise InputError(
                "set one of dataset.expression (a formula), dataset.superpotential "
                "and dataset.function (module.name)"
            )
        function, listed = given["function"], settings.names("fields", given["fields"])
        couplings, stacked = settings.mapping("couplings", given["couplings"]), False
        if function is not None:
            from .function import TorchLandscape, argument_names, load_function

            if given["complex"] or given["kahler"]:
                raise InputError(
                    "dataset.function takes real fields: remove dataset.complex and dataset.kahler"
                )
            function = load_function(function)
            arguments = tuple(name for name in argument_names(function) if name not in couplings)
            stacked, listed = len(arguments) == 1 and bool(listed), listed or arguments
        model, reader = _read(given, listed, couplings)
        common = (
            model.fields,
            settings.held_values(given["held"], model.complex_fields),
            settings.names("exponentiate", given["exponentiate"]),
        )
        terms = model.terms if model.complex_fields or model.metric else None
        self.landscape: Landscape
        if function is None:
            self.landscape = FormulaLandscape(*common, model.potential, terms=terms)
        else:
            values = {name: _real(reader, couplings[name], f"the coupling {name}") for name in reader.unused}
            function = partial(function, **values) if values else function
            self.landscape = TorchLandscape(*common, function, stacked, terms=terms)
        settings.require_fields(self.landscape)
        try:
            self.landscape.term_nodes, getattr(self.landscape, "first_order_nodes", None)
        except ZeroDivisionError:
            raise InputError(
                "the model divides by zero: its metric is singular, or dataset.held sits on a pole"
            ) from None

        periods = given["periodic"]
        if not isinstance(periods, Mapping):
            periods = dict.fromkeys(settings.names("periodic", periods), math.tau)
        lengths = {
            name: require_positive(f"the period of {name}", _real(reader, text, f"the period of {name}"))
            for name, text in periods.items()
        }
        self.space = settings.field_space(self.landscape, given["box"], lengths, model.kahler is not None)
        content = repr(model).encode()
        if not isinstance(self.landscape, FormulaLandscape):
            content += self.landscape.fingerprint(self.space.box)
        settings.require_periods(self.space)
        self._key = (hashlib.sha256(content).hexdigest(), source_digest([Path(__file__).parent]))

        f_terms_only = model.superpotential is not None and model.kahler is None
        level = 0 if given["level"] is None and f_terms_only else given["level"]
        self.level = None if level is None else require_number("dataset.level", level, -math.inf)
        spacetime = 4 if given["spacetime"] is None else given["spacetime"]
        self._facts: dict[str, Any] = {
            "spacetime": require_integer("dataset.spacetime", spacetime, 3, 26),
            "notes": reader.notes,
        }


def _read(
    given: Mapping[str, Any], listed: Sequence[str], couplings: Mapping[str, Any]
) -> tuple[Model, Reader]:
    texts = {
        name: without_name(given[name], letter, name)
        for name, letter in _LETTERS.items()
        if given[name] is not None
    }
    complex_fields = settings.names("complex", given["complex"])
    definitions = settings.mapping("definitions", given["definitions"])
    reader = Reader(
        [*texts.values(), *_entries(given["metric"])], listed, complex_fields, couplings, definitions
    )
    if reader.unused and given["function"] is None:
        raise InputError(f"the coupling {reader.unused[0]} is in no formula: check its spelling")
    if texts.keys() & {"superpotential", "kahler"}:
        complex_fields = complex_fields or reader.names
        if given["metric"] is not None:
            raise InputError("complex fields take their metric from dataset.kahler: remove dataset.metric")
        if stray := [name for name in reader.names if name not in complex_fields]:
            raise InputError(f"{stray[0]} is in neither dataset.complex nor dataset.couplings: add it to one")
    for name in complex_fields:
        require_choice("field in dataset.complex", name, listed or complex_fields)
    formulas = {name: reader(text) for name, text in texts.items()}
    if formulas and not any(each.free_symbols for each in formulas.values()):
        raise InputError("the potential is a constant: write it in at least one field")
    if "superpotential" in formulas:
        parts = formulas["superpotential"].atoms(*COMPLEX_FUNCTIONS.values())
        if any(part.free_symbols for part in parts):
            raise InputError(
                "dataset.superpotential must be holomorphic: remove conj, abs, re and im of fields"
            )
    if given["metric"] is not None:
        rows = settings.metric_rows(given["metric"], real_names(reader.names, complex_fields))
        metric = formulas["metric"] = [[reader(entry) for entry in row] for row in rows]
        if any((row[j] - metric[j][i]).expand() != 0 for i, row in enumerate(metric) for j in range(i)):
            raise InputError("dataset.metric must be symmetric")
    return Model(reader.names, complex_fields, **formulas), reader


def _entries(given: Any) -> list[Any]:
    """Those of nested lists and mappings."""
    if isinstance(given, str) or not isinstance(given, Mapping | Sequence):
        return [] if given is None else [given]
    return [
        entry
        for part in (given.values() if isinstance(given, Mapping) else given)
        for entry in _entries(part)
    ]


def _real(reader: Reader, text: Any, what: str) -> float:
    if not (value := reader.number(text, what)).is_real:
        raise InputError(f"{what} must be real, not {text!r}")
    return float(value)
