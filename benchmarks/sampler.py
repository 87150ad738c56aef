"""The fast sampler against the paper's Adam schedule, from the same 100,000 starts, on one core.

The schedule takes several minutes. `--starts N` uses fewer.
"""

import sys
import time

import numpy as np
import torch

from harness.datasets import Sugra5
from harness.datasets.sampling.adam import AdamDescent
from harness.potentials.descent import DampedDescent
from harness.potentials.outcome import occupied_cells
from harness.potentials.space import Space

from .common import show

BATCH = 16_384


def main() -> None:
    torch.set_num_threads(1)
    n_starts = int(sys.argv[sys.argv.index("--starts") + 1]) if "--starts" in sys.argv else 100_000
    landscape = Sugra5().landscape
    space = Space(landscape, np.tile([-2.0, 2.0], (5, 1)))
    starts = np.random.default_rng(0).uniform(-2, 2, (n_starts, 5))
    DampedDescent(space)(starts[:10])
    methods = {
        "`adam`": lambda: AdamDescent(landscape, "cpu"),
        "`fast`": lambda: DampedDescent(space),
    }
    rows, baseline = [], None
    for name, build in methods.items():
        start = time.process_time()
        descend = build()
        # Batches that fit in the cache are the quickest way to run either method.
        ends = np.vstack([descend(starts[first : first + BATCH])[0] for first in range(0, n_starts, BATCH)])
        seconds = time.process_time() - start
        norms = np.linalg.norm(landscape.value_and_gradient(ends)[1], axis=1)
        cubes = [occupied_cells(ends[:size], 0.25) for size in (10_000, n_starts)]
        baseline = baseline or (seconds, cubes)
        coverage = [
            f"{ours:,} ({ours / theirs:.0%})" for ours, theirs in zip(cubes, baseline[1], strict=True)
        ]
        rows.append(
            {
                "method": name,
                "CPU seconds": f"{seconds:.3g}",
                "speed-up": f"{baseline[0] / seconds:.0f}x",
                "gradient below 1e-10": f"{np.mean(norms < 1e-10):.2%}",
                "cubes from 10,000 starts": coverage[0],
                f"cubes from all {n_starts:,}": coverage[1],
            }
        )
    show("sampler", rows)


if __name__ == "__main__":
    main()
