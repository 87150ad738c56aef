"""Each component as a record of objects, and that record as it stands in `result.json`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import sympy

from ..algebra.balls import Ball, vanishes
from ..algebra.closed_forms import Number
from ..arrays import Floats
from ..discovery.census import Census
from ..discovery.components import Component
from ..discovery.exact_points import Recognised
from ..discovery.export import exports, to_latex, to_text
from ..discovery.family import Family
from ..discovery.proof import Verdict
from ..discovery.vacua import Vacuum, columns_at, spread_samples
from ..numerics.distance import thin, typical_distance
from ..potentials.cloud import CriticalCloud, Physics
from ..potentials.landscape import Landscape
from ..potentials.masses import in_ads_units
from ..potentials.space import Space
from ..scoring.judge import Finding
from .presentation import entry

_N_SPECTRA = 2000
_N_STORED_SPECTRA = 20
_STORED_DIGITS = 50
_ROUNDING = 1e-9


def describe(component: Component, verdict: Verdict) -> dict[str, Any]:
    family, equations = verdict.family, component.equations
    points, polynomials = thin(equations.points, 2000), equations.polynomials
    variables = polynomials[0].variables if polynomials else list(family.columns if family else ())
    return {
        "dimension": component.dimension,
        "polynomials": polynomials,
        "_findings": [
            Finding(each, typical_distance(each, points, equations.units), ()) for each in polynomials
        ],
        "cuts_out": equations.cut_out,
        "degree_searched": equations.degree_searched,
        "parametrisation": family and family.principal().columns,
        "parameters": list(family.parameters) if family else [],
        "branches": 2 ** len(family.roots) if family else 0,
        "proved": verdict.proved,
        "verdict": "proved" if verdict.proved else "numerical",
        "status": "proved" if verdict.proved else f"numerical only: {verdict.reason}",
        "exports": exports(polynomials, family, variables),
    }


def describe_vacuum(
    cloud: CriticalCloud, census: Census, vacuum: Vacuum, verdict: Verdict, exact: Recognised
) -> dict[str, Any]:
    record, point, landscape = describe(vacuum, verdict), vacuum.point, cloud.landscape
    # Where fields are held, the certificate does not cover their equations.
    held_slopes = np.array(
        getattr(landscape, "first_order_nodes", [0] * (1 + len(landscape.fields)))[1:], object
    )
    if not verdict.proved and vacuum.certified and all(each == 0 for each in held_slopes[~landscape.free]):
        record |= {"verdict": "certified", "status": "certified numerically"}
    elif not verdict.proved:
        record |= {"verdict": "verified", "status": f"verified to {point.digits} digits ({record['status']})"}
    value = _number(point.value, exact.value, point.digits)
    numbers = exact.coordinates or [None] * len(cloud.variables)
    columns = zip(cloud.variables, columns_at(landscape, point), numbers, strict=True)
    is_maximal = point.corank == vacuum.dimension if vacuum.dimension else vacuum.certified
    n_examined = int(np.sum(vacuum.members < len(census.coranks))) - sum(
        int(np.sum(each.members < len(census.coranks))) for each in vacuum.copies
    )
    record |= {
        "count": vacuum.count,
        "copies": [each.equations.polynomials for each in vacuum.copies],
        "digits": point.digits,
        "maximal": is_maximal or None,
        "closed": _is_torus(cloud.space, verdict.family if verdict.proved else None),
        "point": {name: _number(ball, number, point.digits) for name, ball, number in columns},
        "potential_value": vacuum.value,
        "potential_digits": value["digits"],
        "exact_value": value["exact"] if verdict.value is None else verdict.value,
        "minimal_polynomial": value["minimal_polynomial"],
        "corank": point.corank,
        "degenerate_loci": [
            {
                "dimension": locus.dimension,
                "corank": locus.corank,
                "share": len(locus.rows) / n_examined,
                "equation": verdict.locus_equations.get(locus.corank),
            }
            for locus in vacuum.loci
        ],
    }
    if not vacuum.dimension:
        record["kind"] = _kind(vacuum.masses)
    if cloud.physics:
        points = landscape.to_columns(census.fields[np.sort(vacuum.members)[:_N_SPECTRA]])
        return record | {"physics": _physics(cloud.physics, landscape, points, verdict)}
    return record | _masses(census, vacuum, cloud.spacetime)


def plain(item: Any) -> Any:
    """With text in place of each object."""
    if isinstance(item, Mapping):
        record = {key: plain(each) for key, each in item.items() if key != "_findings"}
        return record | ({"polynomials": list(map(entry, item["_findings"]))} if "_findings" in item else {})
    if isinstance(item, list):
        return list(map(plain, item))
    if isinstance(item, sympy.Basic):
        return to_text(item)
    return str(item) if hasattr(item, "to_sympy") else item


def _number(ball: Ball, number: Number | None, digits: int) -> dict[str, Any]:
    expression, polynomial = number or Number()
    return {
        "digits": "0" if vanishes(ball) else ball.str(min(digits, _STORED_DIGITS), radius=False),
        "exact": expression,
        "minimal_polynomial": sympy.Poly(polynomial[::-1], sympy.Symbol("x")).as_expr()
        if polynomial
        else None,
    }


def _kind(masses: Floats) -> str:
    rises, falls = masses > 0, masses < 0
    if rises.all() or falls.all():
        return "minimum" if rises.all() else "maximum"
    return "saddle" if rises.any() and falls.any() else "degenerate point"


def _masses(census: Census, vacuum: Vacuum, spacetime: int) -> dict[str, Any]:
    masses, in_ads, bound = vacuum.masses, vacuum.value < 0, 0.0
    spectra = census.spectrometer.masses(spread_samples(vacuum)) if vacuum.dimension else masses[None]
    scaled = masses
    if in_ads:
        scaled, bound = in_ads_units(masses, vacuum.value, spacetime)
        spectra = in_ads_units(spectra, vacuum.value, spacetime)[0]
    slack = _ROUNDING * abs(spectra).max(axis=1)
    stable = bool(scaled[0] >= bound * (1 + _ROUNDING))
    return {
        "masses": masses.tolist(),
        "m2L2": scaled.tolist() if in_ads else None,
        "masses_vary": bool(np.ptp(spectra, axis=0).max() > 100 * slack.max()),
        "stability_bound": bound,
        "stable": stable,
        "stable_share": float(
            np.mean(spectra[:, 0] >= bound - slack) if vacuum.dimension and vacuum.plain else stable
        ),
        "supersymmetric": vacuum.supersymmetric,
    }


def _is_torus(space: Space, family: Family | None) -> bool:
    """Whether it winds through periodic fields alone, at rational slopes."""
    if family is None or not family.parameters:
        return False
    periods = dict(
        zip(space.landscape.variables, np.broadcast_to(space.periods, len(space.box)), strict=True)
    )
    for name, column in family.columns.items():
        for parameter in family.parameters:
            if (slope := column.diff(parameter)) != 0:
                own = periods.get(parameter.name)
                if not (slope.is_Rational and own and periods[name] == own):
                    return False
    return True


def _physics(physics: Physics, landscape: Landscape, points: Floats, verdict: Verdict) -> dict[str, Any]:
    masses = physics.masses(landscape.to_fields(points))
    stable = masses[:, 0] >= physics.stability_bound - 1e-9
    metric = verdict.metric
    return {
        "metric": None if metric is None else metric.tolist(),
        "metric_latex": None if metric is None else to_latex(metric),
        "stability_bound": physics.stability_bound,
        "stable_share": float(stable.mean()),
        "lowest_mass": float(masses[:, 0].min()),
        "zero_modes": int(np.quantile((abs(masses) < 1e-6).sum(axis=1), 0.1)),
        "spectra": [
            {"point": point.tolist(), "masses": (row.round(10) + 0).tolist(), "stable": bool(is_stable)}
            for point, row, is_stable in zip(points[:_N_STORED_SPECTRA], masses, stable, strict=False)
        ],
    }
