"""Potentials with planted critical sets, and whether `discover` reports their dimensions. `--seeds N`."""

import sys
from collections import defaultdict

import numpy as np

import harness

from .common import show

KINDS = ("sphere", "hierarchy", "lifted", "plateau", "sets masses", "quartic", "two parts")


def planted(seed: int) -> tuple[str, dict, set[int]]:
    """The kind, the settings, and the dimensions of the components at V = 0.

    Each is written in coordinates u that are a random shear of the fields.
    """
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    n = int(rng.integers(3, 13 if kind == "sets masses" else 6))
    shear = np.eye(n, dtype=int) + np.triu(rng.integers(-1, 2, (n, n)), 1) * (rng.random((n, n)) < 2 / n)
    fields = [f"x{index}" for index in range(n)]
    u = ["(" + "+".join(f"({a})*{x}" for a, x in zip(row, fields, strict=True) if a) + ")" for row in shear]
    k, tiny = int(rng.integers(2, n)), f"1e-{rng.integers(6, 25)}"

    def squares(parts: list[str]) -> str:
        return "(" + ("+".join(f"{part}**2" for part in parts) or "0") + ")"

    sphere, rest = f"({squares(u[:k])} - {rng.integers(1, 4)}/2)", squares(u[k:])
    text, dimensions = {
        "sphere": (f"{sphere}**2 + {rest}", {k - 1}),
        "hierarchy": (f"{sphere}**2 + {tiny}*{rest}", {k - 1}),
        "lifted": (f"{sphere}**2 + {rest} + {tiny}*{squares(u[1:k])}", {0}),
        "plateau": (f"{u[0]}**2*exp(-20*{u[0]}**2) + {squares(u[1:k])}", {n - k}),
        "sets masses": (f"{u[0]}*{squares(u[1:])}", {1}),
        "quartic": (f"{sphere}**2 + {u[k]}**4 + {squares(u[k + 1 :])}", {k - 1}),
        "two parts": (f"({u[-1]} - 1)**2*({sphere}**2 + {rest})", {n - 1, k - 1}),
    }[kind]
    return kind, {"expression": text, "fields": fields, "level": 0, "seed": seed}, dimensions


def main() -> None:
    n_seeds = int(sys.argv[sys.argv.index("--seeds") + 1]) if "--seeds" in sys.argv else 100
    outcomes = defaultdict(list)
    for seed in range(n_seeds):
        kind, settings, dimensions = planted(seed)
        found = {each.dimension for each in harness.discover(**settings, n_points=2000).components}
        outcomes[kind].append([bool(found - dimensions), bool(dimensions - found)])
        print(f"seed {seed}, {kind}: found {found} for {dimensions}", flush=True)
    titles = ("wrong dimension", "dimension missed")
    totals = {kind: (f"{total:.0f}" for total in np.sum(rows, axis=0)) for kind, rows in outcomes.items()}
    show(
        "planted",
        [
            {"kind": kind, "potentials": len(outcomes[kind]), **dict(zip(titles, row, strict=True))}
            for kind, row in totals.items()
        ],
    )


if __name__ == "__main__":
    main()
