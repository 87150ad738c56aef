"""Components as people see them, in `result.json` and in the terminal."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from ..algebra.notation import symbol_text
from ..arrays import Floats
from ..discovery.components import Component
from ..discovery.export import exports, to_latex, to_text
from ..discovery.geometry import Geometry
from ..discovery.proof import Verdict
from ..numerics.distance import thin, typical_distance
from ..potentials.landscape import Landscape, Physics
from ..scoring.judge import Finding
from .presentation import entry, percent

_MAX_SHOWN = 12
_MAX_LINES = 24
_MAX_WIDTH = 300
_N_SPECTRA = 2000
_N_STORED_SPECTRA = 20


def findings(component: Component) -> list[Finding]:
    equations = component.equations
    points = thin(equations.points, 2000)
    return [
        Finding(each, typical_distance(each, points, equations.units), ()) for each in equations.polynomials
    ]


def describe(geometry: Geometry, component: Component, verdict: Verdict) -> dict[str, Any]:
    family, equations = verdict.family, component.equations
    record = {
        "dimension": component.dimension,
        "share": len(component.members) / len(geometry.points),
        "polynomials": [entry(finding) for finding in findings(component)],
        "cuts_out": equations.cut_out,
        "degree_searched": equations.degree_searched,
        "parametrisation": family
        and {name: to_text(value) for name, value in family.principal().columns.items()},
        "parameters": [to_text(parameter) for parameter in family.parameters] if family else [],
        "branches": 2 ** len(family.roots) if family else 0,
        "proved": verdict.proved,
        "status": "proved" if verdict.proved else f"numerical only: {verdict.reason}",
        "exports": exports(equations.polynomials, family, geometry.variables),
    }
    if geometry.values is not None and geometry.coranks is not None:
        locus_equations = {corank: to_text(each) for corank, each in verdict.locus_equations.items()}
        n_examined = int(np.sum(component.members < len(geometry.coranks)))
        record |= {
            "potential_value": float(np.median(geometry.values[component.members])),
            "exact_value": None if verdict.value is None else to_text(verdict.value),
            "corank": component.patch.corank,
            "degenerate_loci": [
                {
                    "dimension": locus.dimension,
                    "corank": locus.corank,
                    "share": len(locus.rows) / n_examined,
                    "equation": locus_equations.get(locus.corank),
                }
                for locus in component.loci
            ],
        }
    if geometry.probe and component.dimension == 0:
        record["kind"] = geometry.probe.kind(geometry.scaled[component.seeds[0]])
    return record


def describe_physics(
    physics: Physics, landscape: Landscape, points: Floats, verdict: Verdict
) -> dict[str, Any]:
    points = points[:_N_SPECTRA]
    masses = physics.masses(landscape.to_fields(points))
    stable = masses[:, 0] >= physics.stability_bound - 1e-9
    metric = verdict.metric
    return {
        "metric": None if metric is None else [[to_text(each) for each in row] for row in metric.tolist()],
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


def summary(
    components: Sequence[Component], records: Sequence[Mapping[str, Any]], metrics: Mapping[str, float]
) -> str:
    lines = []
    if "n_starts" in metrics:
        lines += [
            f"{metrics['n_starts']:,} starts: {metrics['n_escaped']:,} ran off towards infinity and "
            f"{metrics['n_unconverged']:,} did not converge. Those are set aside.",
            "",
        ]
    for number, (component, record) in enumerate(zip(components[:_MAX_SHOWN], records, strict=False), 1):
        lines += [*_component_lines(number, component, record), ""]
    if len(records) > _MAX_SHOWN:
        lines += [f"... and {len(records) - _MAX_SHOWN:,} more in result.json", ""]
    if records and not metrics["dimension"]:
        kind = "critical points" if "n_starts" in metrics else "points"
        lines.append(f"The {kind} found are isolated: there is no continuous family.")
    if metrics["n_isolated_omitted"]:
        lines.append(
            f"{metrics['n_isolated_omitted']:,} more isolated points, of higher V, were not examined: "
            "choose among them with dataset.level or dataset.box."
        )
    elif metrics["unassigned_share"]:
        lines.append(
            f"{percent(metrics['unassigned_share'])} of the points lie on no component that was found."
        )
    lines.append(
        f"{_count(len(records), 'component')}, {metrics['n_proved']:,} proved, "
        f"from {metrics['n_points']:,} points in {metrics['discover_seconds']:.1f} s"
    )
    return "\n".join(
        line if len(line) <= _MAX_WIDTH else f"{line[:_MAX_WIDTH]} ... (see result.json)" for line in lines
    )


def _component_lines(number: int, component: Component, record: Mapping[str, Any]) -> list[str]:
    facts = [f"dimension {component.dimension}"]
    if component.dimension == 0:
        facts[0] += f" (an isolated {record.get('kind', 'point')})"
    share = f"{percent(record['share'])} of the points"
    if "potential_value" in record:
        facts.append(f"V = {record['exact_value'] or format(record['potential_value'], '.10g')}")
    lines = [f"Component {number}: {', '.join([*facts, share, record['status']])}"]
    columns = (record["parametrisation"] or {}).items()
    rules = [f"{name} = {value}" for name, value in columns if value != symbol_text(name)]
    if component.dimension == 0 and rules:
        return [*lines, f"  {', '.join(rules)}"]
    polynomials = component.equations.polynomials
    lines += [f"  {each} {'=' if each.exact else '~'} 0" for each in polynomials[:_MAX_LINES]]
    if len(polynomials) > _MAX_LINES:
        lines.append(f"  ... and {len(polynomials) - _MAX_LINES} more in result.json")
    if not record["cuts_out"]:
        lines.append(
            f"  The relations up to degree {record['degree_searched']} do not cut it out. "
            "Raise task.max_degree and task.max_monomials to search further."
        )
    elif not polynomials:
        lines.append(f"  No relation up to degree {record['degree_searched']}: the points fill their space.")
    if rules:
        signs = ", with either sign of each square root" if record["branches"] > 1 else ""
        lines += [
            f"  Parametrised by {', '.join(record['parameters'])}{signs}:",
            *(f"    {rule}" for rule in rules),
        ]
    for locus in record.get("degenerate_loci", ()):
        lines.append(
            f"  {percent(locus['share'])} of its points lie on a degenerate locus inside it (numerical): "
            f"dimension {locus['dimension']}, Hessian corank {locus['corank']}."
        )
        if equation := locus["equation"]:
            where = f"{equation} = 0" if len(equation) < 80 else "a long polynomial in result.json vanishes"
            lines.append(
                f"    There {where}: an exact factor of the Hessian's determinant across the family."
            )
    return lines + (_physics_lines(record["physics"], record["parameters"]) if "physics" in record else [])


def _physics_lines(physics: Mapping[str, Any], parameters: Sequence[str]) -> list[str]:
    lines = [
        f"  Masses (numerical): {len(physics['spectra'][0]['masses'])} scalars, "
        f"{physics['zero_modes']} massless, lowest (m l)^2 = {physics['lowest_mass']:.4g}.",
        f"  {percent(physics['stable_share'])} of the points obey the Breitenlohner-Freedman bound, "
        f"(m l)^2 >= {physics['stability_bound']:g}.",
    ]
    if physics["metric"] is None:
        return [*lines, "  No exact metric: it needs a proved family, and time within task.symbolic_timeout."]
    if len(parameters) > 3:
        return [*lines, "  The exact Zamolodchikov metric is in result.json."]
    entries = [
        f"    g[{parameters[row]},{parameters[column]}] = {physics['metric'][row][column]}"
        for row, column in combinations_with_replacement(range(len(parameters)), 2)
    ]
    return [*lines, "  Zamolodchikov metric, tr(dM dM^-1)/8:", *entries]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
