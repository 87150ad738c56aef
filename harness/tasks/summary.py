"""What `task=discover` shows in the terminal."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement, groupby
from typing import Any

from ..algebra.notation import symbol_text
from ..discovery.export import to_text
from .presentation import percent

_MAX_LINES = 24
_MAX_COPIES = 4
_MAX_WIDTH = 300
_SHORT = 100


def summary(components: Sequence[Any], metrics: Mapping[str, float], notes: Sequence[str]) -> str:
    lines, records = list(notes), [vars(each) for each in components]
    if "n_starts" in metrics:
        lines += [
            f"{metrics['n_starts']:,} starts: {metrics['n_escaped']:,} ran off towards infinity and "
            f"{metrics['n_unconverged']:,} did not converge. Those are set aside.",
            "",
        ]
    for number, record in enumerate(records, 1):
        lines += [f"Component {number}: {_headline(record)}", *_body(record), *_mass_lines(record), ""]
    if records and not metrics["dimension"]:
        n_open = sum(record.get("maximal", True) is None for record in records)
        kind = "critical points" if "n_starts" in metrics else "points"
        lines.append(
            f"No continuous family was found, but for {n_open:,} of the components one is not ruled out."
            if n_open
            else f"The {kind} found are isolated."
        )
    if metrics.get("n_refuted"):
        lines.append(f"Dropped in refinement: {_count(int(metrics['n_refuted']), 'point')}.")
    if metrics["unassigned_share"]:
        why = " A sample of them was refined, and led to nothing new." * ("n_refuted" in metrics)
        lines.append(
            f"{percent(metrics['unassigned_share'])} of the points lie on no component that was found.{why}"
        )
    if "n_unseen" in metrics:
        ending = (
            "was cut short by task.search_timeout" if metrics.get("search_complete") == 0 else "has ended"
        )
        lines.append(
            f"The search {ending}. An estimate of the classes still unseen: {metrics['n_unseen']:.2g}."
        )
    certified = f", {metrics['n_certified']:,} more certified" if metrics.get("n_certified") else ""
    lines.append(
        f"{_count(len(records), 'component')}, {metrics['n_proved']:,} proved{certified}, "
        f"from {metrics['n_points']:,} points in {metrics['discover_seconds']:.1f} s"
    )
    return "\n".join(
        line if len(line) <= _MAX_WIDTH else f"{line[:_MAX_WIDTH]} ... (see result.json)" for line in lines
    )


def _headline(record: Mapping[str, Any]) -> str:
    facts = [f"dimension {record['dimension']}"]
    if record["dimension"] == 0 and "maximal" in record:
        # In AdS a maximum may well be stable, so the word would mislead.
        kind = "point" if record["potential_value"] < 0 else record["kind"]
        facts[0] += f" (an isolated {kind})" if record["maximal"] else " (whether it is isolated is open)"
    elif record.get("closed"):
        facts[0] += " (a circle)" if record["dimension"] == 1 else " (a torus)"
    if "potential_value" in record:
        exact, decimal = record["exact_value"], format(record["potential_value"], ".10g")
        text = decimal if exact is None else to_text(exact)
        facts.append(f"V = {text}" + f" = {decimal}" * (text != decimal and not exact.is_Rational))
        facts += [f"{record['count']:,} copies"] * (record["count"] > 1)
    return ", ".join([*facts, f"{percent(record['share'])} of the points", record["status"]])


def _body(record: Mapping[str, Any]) -> list[str]:
    lines = []
    if record.get("minimal_polynomial") is not None and record["exact_value"] is None:
        lines.append(f"  V is a root of {record['minimal_polynomial']}")
    if record["dimension"] == 0 and "point" in record:
        values = ", ".join(f"{name} = {_number(number)}" for name, number in record["point"].items())
        roots = {
            name: each["minimal_polynomial"]
            for name, each in record["point"].items()
            if each["exact"] is None
        }
        short = {str(root): name for name, root in roots.items() if root and len(str(root)) < _SHORT}
        return [*lines, *_wrapped(values), *(f"  {name} is a root of {root}" for root, name in short.items())]
    columns = (record["parametrisation"] or {}).items()
    rules = [f"{name} = {to_text(value)}" for name, value in columns if to_text(value) != symbol_text(name)]
    if record["dimension"] == 0 and rules:
        return [f"  {', '.join(rules)}"]
    polynomials = record["polynomials"]
    lines += [f"  {_equation(each)}" for each in polynomials[:_MAX_LINES]]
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
            f"  Parametrised by {', '.join(map(to_text, record['parameters']))}{signs}:",
            *(f"    {rule}" for rule in rules),
        ]
    for locus in record.get("degenerate_loci", ()):
        lines.append(
            f"  {percent(locus['share'])} of its points lie on a degenerate locus inside it (numerical): "
            f"dimension {locus['dimension']}, Hessian corank {locus['corank']}."
        )
        if equation := locus["equation"] and to_text(locus["equation"]):
            where = f"{equation} = 0" if len(equation) < 80 else "a long polynomial in result.json vanishes"
            lines.append(
                f"    There {where}: an exact factor of the Hessian's determinant across the family."
            )
    lines += [
        f"  A copy: {', '.join(map(_equation, copy))}" for copy in record.get("copies", ())[:_MAX_COPIES]
    ]
    if "maximal" in record:
        lines.append(
            "  Not part of a larger family: at a generic point, every other direction has a mass."
            if record["maximal"]
            else f"  Whether it is part of a larger family is open: the corank is {record['corank']}."
        )
    return lines


def _mass_lines(record: Mapping[str, Any]) -> list[str]:
    if "physics" in record:
        return _physics_lines(record["physics"], record["parameters"])
    if "masses" not in record:
        return []
    in_ads = record["m2L2"] is not None
    groups = [
        (text, len(list(same)))
        for text, same in groupby(f"{each:.6g}" for each in record["m2L2"] or record["masses"])
    ]
    spectrum = ", ".join(text + f" (x{n})" * (n > 1) for text, n in groups)
    if in_ads:
        test = f"the Breitenlohner-Freedman bound, m^2 L^2 >= {record['stability_bound']:g}"
        facts = [f"AdS, stable: obeys {test}" if record["stable"] else f"AdS, unstable: violates {test}"]
    else:
        facts = ["No tachyon" if record["stable"] else "Unstable"]
    if 0 < record["stable_share"] < 1:
        facts[0] += " at that point"
        facts.append(f"{percent(record['stable_share'])} of the family's sample is stable")
    if record["supersymmetric"] is not None:
        facts.append("supersymmetric" if record["supersymmetric"] else "the F-terms do not vanish")
    where = " at one generic point" * record["masses_vary"]
    return [*_wrapped(f"{'m^2 L^2' if in_ads else 'm^2'}{where}: {spectrum}"), f"  {'; '.join(facts)}."]


def _number(number: Mapping[str, Any]) -> str:
    return f"{float(number['digits']):.12g}" if number["exact"] is None else to_text(number["exact"])


def _equation(polynomial: Any) -> str:
    return f"{polynomial} {'=' if polynomial.exact else '~'} 0"


def _wrapped(items: str) -> list[str]:
    """Broken only at its commas."""
    lines = [" "]
    for item in items.replace(", ", ",\n").splitlines():
        if len(lines[-1]) > _SHORT:
            lines.append("   ")
        lines[-1] += f" {item}"
    return lines


def _physics_lines(physics: Mapping[str, Any], parameters: Sequence[Any]) -> list[str]:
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
