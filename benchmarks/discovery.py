"""`task=discover` as a whole command, with nothing sampled yet, and a check of the degenerate locus."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import sympy

from harness.algebra.fractions import Algebra

from .common import show

POTENTIALS = {
    "ring of minima": "(x**2+y**2-1)**2",
    "two crossing planes": "((x+y+z)*(x-y))**2",
    "curve beside a surface": "(z-x**2-y**2)**2*((x-1)**2+(z+1)**2)",
    "isolated minima": "(x**2-1)**2+(y**2-2)**2",
}


def run(folder: Path, *settings: str) -> tuple[dict, float, float]:
    """The result, the wall time, and the peak memory in GB of the command and its workers together."""
    output = Path(tempfile.mkdtemp(dir=folder))
    command = [sys.executable, "-m", "harness", "task=discover", f"hydra.run.dir={output}", *settings]
    environment = os.environ | {"HARNESS_CACHE": str(folder / "cache")}
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.05)
    return json.loads((output / "result.json").read_text()), time.perf_counter() - start, peak / 2**30


def matches_compact_locus(family: dict) -> bool:
    """Whether the run's equation of the locus is the short one of the docs, but for trivial factors."""
    rules = {sympy.Symbol(name): sympy.sympify(text) for name, text in family["parametrisation"].items()}
    m = sympy.Matrix(sympy.sympify("[[m11, m12, m13], [m12, m22, m23], [m13, m23, m33]]"))
    a, f = sympy.sympify("x1**2 + x2**2 + x3**2, x4**2 + x5**2 + x6**2")
    compact = (m.det() * ((a + m.trace() - 3) ** 2 + 4 * f) - a**2) / a
    algebra = Algebra(13)
    found = algebra.from_sympy(sympy.sympify(family["degenerate_loci"][0]["equation"]))
    return (algebra.from_sympy(compact.xreplace(rules)) / found).n_terms == 2


def main() -> None:
    cases = {f"`{name}`": [f"dataset={name}"] for name in ("sugra5", "sugra13")}
    cases |= {
        name: ["dataset=potential", f'dataset.expression="{text}"'] for name, text in POTENTIALS.items()
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        # Creates the MLflow store and compiles the interpreter, which happens once for a user too.
        run(Path(scratch), "dataset=potential", "dataset.expression=x**2", "task.figures=false")
        for name, settings in cases.items():
            before = sum(os.times()[2:4])
            result, seconds, memory = run(Path(scratch), *settings)
            components = result["components"]
            rows.append(
                {
                    "potential": name,
                    "points": f"{result['metrics']['n_points']:,}",
                    "dimensions": ", ".join(str(each["dimension"]) for each in components),
                    "proved": f"{result['metrics']['n_proved']} of {len(components)}",
                    "seconds": f"{seconds:.1f}",
                    "CPU seconds": f"{sum(os.times()[2:4]) - before:.1f}",
                    "peak GB": f"{memory:.2f}",
                }
            )
            if "sugra13" in name:
                family = components[0]
    show("discovery", rows)
    (locus,) = family["degenerate_loci"]
    facts = {
        "points on the degenerate locus": f"{locus['share']:.0%}",
        "its equation is the short one above": "yes" if matches_compact_locus(family) else "NO",
        "points that obey the Breitenlohner-Freedman bound": f"{family['physics']['stable_share']:.0%}",
    }
    show("sugra13", [{"fact": fact, "value": value} for fact, value in facts.items()])


if __name__ == "__main__":
    main()
