"""Findings and scores as people see them: in the terminal, in `result.json`, as a table and as LaTeX."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..algebra.notation import escape_latex
from ..scoring.judge import Finding, Judge
from . import measurement

_MAX_SHOWN = 40
_MAX_WIDTH = 400


def entry(finding: Finding) -> dict[str, Any]:
    polynomial = finding.polynomial
    return {
        "expression": str(polynomial),
        "exact": polynomial.exact,
        "residual": finding.residual,
        "outliers": finding.outliers,
        "targets": list(finding.hits),
        "latex": polynomial.to_latex(),
        **measurement.errors(polynomial),
    }


def write_files(folder: Path, findings: Sequence[Finding]) -> None:
    if not findings:
        return
    rows = [[str(f.polynomial), ", ".join(f.hits), f.polynomial.exact, f"{f.residual:.1e}"] for f in findings]
    table = {"columns": ["polynomial", "target", "exact", "residual"], "data": rows}
    (folder / "polynomials_table.json").write_text(json.dumps(table), encoding="utf-8")
    equations = [
        finding.polynomial.to_latex()
        + (" &= 0" if finding.polynomial.exact else r" &\approx 0")
        + rf" && \text{{{escape_latex(', '.join(finding.hits))}}}"
        for finding in findings
    ]
    latex = "\\begin{align*}\n" + " \\\\\n".join(equations) + "\n\\end{align*}\n"
    (folder / "polynomials.tex").write_text(latex, encoding="utf-8")


def summary(judge: Judge, fields: Mapping[str, Any], metrics: Mapping[str, float]) -> str:
    cloud, repeats, entries = judge.cloud, int(metrics["repeats"]), fields["polynomials"]
    names = [", ".join(each["targets"]) for each in entries[:_MAX_SHOWN]]
    lines, width = [], max(map(len, names), default=0)
    for name, each in zip(names, entries, strict=False):
        ending = "= 0" if each["exact"] else f"~ 0   (not exact, residual {each['residual']:.1e})"
        lines.append(f"  {name:<{width}}  {_cut(each['expression'])} {ending}")
        lines += [f"  {'':<{width}}    {_cut(line)}" for line in measurement.lines(each)]
    if len(entries) > _MAX_SHOWN:
        lines.append(f"  ... and {len(entries) - _MAX_SHOWN} more in result.json")
    if not entries:
        lines.append(f"No relation found{': ' * bool(fields['reason'])}{fields['reason']}.")
        lines += [f"Searched: {fields['searched']}."] * bool(fields["searched"])
    if fields["candidates"]:
        lines += ["", "Candidates, which fit but are not found:"]
    for each in fields["candidates"]:
        lines += [f"  {_cut(each['expression'])}", f"    {_cut(each['reason'])}"]
    lines.append("")
    lines += [f"note       {note}" for note in fields["notes"]]
    lines += [f"target     {name} is false: {why}" for name, why in judge.false_targets.items()]
    if metrics["n_rejected"]:
        lines.append(f"rejected   {metrics['n_rejected']:.3g} of the answers; result.json says why")
    if cloud.targets:
        rates = ", ".join(f"{name} {percent(metrics[f'hit_rate/{name}'])}" for name in cloud.targets)
        lines.append(f"hit rate   {percent(metrics['hit_rate'])} ({rates})")
    labels = {
        "solved": "solved",
        "precision": "precision",
        "ideal_recall": "ideal recall",
        "cuts_out": "cuts out",
    }
    if scores := [f"{label} {percent(metrics[name])}" for name, label in labels.items() if name in metrics]:
        lines.append(f"scores     {', '.join(scores)}")
    if repeats > 1:
        empty = percent(metrics["empty_rate"])
        lines.append(f"repeats    {repeats:,}: {metrics['n_found']:.2f} relations each, {empty} empty")
    lines.append(
        f"time       {seconds(metrics['fit_seconds'])} a fit on {len(cloud.points):,} points "
        f"(start-up {seconds(metrics['startup_seconds'])}, {metrics['peak_memory_mb']:.0f} MB)"
    )
    return "\n".join(lines)


def _cut(text: str) -> str:
    return (
        text if len(text) <= _MAX_WIDTH else f"{text[:_MAX_WIDTH].rpartition(' ')[0]} ... (see result.json)"
    )


def row(metrics: Mapping[str, float]) -> dict[str, str]:
    shares = {
        "solved": "solved",
        "hit rate": "hit_rate",
        "precision": "precision",
        "ideal recall": "ideal_recall",
    }
    times = {"first hit": "first_hit_seconds", "fit": "fit_seconds"}
    return (
        {"found": f"{metrics['n_found']:.3g}"}
        | {title: percent(metrics[name]) if name in metrics else "-" for title, name in shares.items()}
        | {title: seconds(metrics[name]) if name in metrics else "-" for title, name in times.items()}
    )


def percent(share: float) -> str:
    """Never rounds to 0% or 100% what is neither."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.001), 0.999):.1%}".replace(".0%", "%")


def seconds(value: float) -> str:
    return f"{value:.0f} s" if value >= 100 else f"{value:.3g} s" if value >= 0.001 else "<0.001 s"
