"""The supergravity models against their published vacua. Name some of them to run only those."""

import sys
import tempfile
from pathlib import Path

import torch

from .common import ROOT
from .discovery import run

# -V, cut after five decimals (Bobev, Fischbacher and Pilch, arXiv:1909.10969).
SO8 = """6.00000 6.68740 6.98771 7.19157 7.79422 8.00000 8.47213 8.69596 8.80733 9.83994 10.06758 10.39230
10.46017 10.67475 10.68971 10.75828 11.65685 12.00000 13.01601 13.62365 13.66864 13.84096 13.84135 14.00000
14.24025 14.70986 14.73607 14.77609 14.97038 15.71627 16.00000 16.37792 16.37802 16.50772 16.52212 18.05269
18.10641 20.96313 20.99077 21.40848 23.89433 24.43607 24.57396 25.19962 25.47536 27.02580 27.07528 33.05153"""
_UPPER = torch.triu_indices(6, 6)[:, :-1]
MODELS = {
    "so8": ["dataset=so8"],
    "sfold": ["dataset=sfold"],
    "sugra22": ["dataset=sugra22"],
    "sl6": [
        "dataset=potential",
        "dataset.function=benchmarks.vacua.sl6",
        f"dataset.fields=[{','.join(f's{index}' for index in range(20))}]",
    ],
}


def sl6(fields: torch.Tensor) -> torch.Tensor:
    """The 20 scalars of SO(6) gauged supergravity in five dimensions."""
    upper = fields.new_zeros(len(fields), 6, 6)
    upper[:, _UPPER[0], _UPPER[1]] = fields / 2
    upper[:, 5, 5] = -upper.diagonal(0, 1, 2).sum(1)
    m = torch.matrix_exp(upper + upper.mT)
    return -(m.diagonal(0, 1, 2).sum(1) ** 2 - 2 * (m * m).sum((1, 2))) / 32


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "benchmarks").symlink_to(ROOT / "benchmarks")
        for name in [name for name in MODELS if name in sys.argv] or MODELS:
            result, seconds, _ = run(Path(scratch), *MODELS[name])
            components = result["components"]
            print(f"{name} in {seconds:.0f} s\n{result['summary']}", flush=True)
            if name == "so8":
                found = {f"{-each['potential_value']:.10f}"[:-5] for each in components}
                print("missed:", set(SO8.split()) - found, "others:", found - set(SO8.split()))


if __name__ == "__main__":
    main()
