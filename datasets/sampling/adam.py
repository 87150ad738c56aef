"""The paper's method (sec. 4.1): Adam on the summed squared gradient, restarted on a fixed schedule."""

from collections.abc import Sequence

import numpy as np
import torch

from harness.arrays import Floats
from harness.errors import InputError
from harness.potentials.landscape import Landscape
from harness.progress import progress_bar

SCHEDULE = ((250, 1e-2), (250, 1e-2), (250, 1e-2), (250, 1e-2), (500, 1e-3), (500, 1e-4))
"""The steps and the learning rate between one restart of the optimiser and the next."""


class AdamDescent:
    def __init__(
        self, landscape: Landscape, device: str, schedule: Sequence[tuple[int, float]] = SCHEDULE
    ) -> None:
        if device != "cpu" and not torch.cuda.is_available():
            raise InputError(f"device={device}, but PyTorch finds no CUDA device: use device=cpu")
        self._landscape, self._device, self._schedule = landscape, device, schedule

    def __call__(self, starts: Floats) -> tuple[Floats, Floats]:
        """The end points, and the loss of eq. 4.1 before each step."""
        points = torch.tensor(np.ascontiguousarray(starts.T), device=self._device, requires_grad=True)
        history = []
        with progress_bar(sum(steps for steps, _ in self._schedule), "Adam", "step") as bar:
            for steps, rate in self._schedule:
                optimiser = torch.optim.Adam([points], lr=rate)
                for _ in range(steps):
                    optimiser.zero_grad()
                    squares = sum(entry * entry for entry in self._landscape.torch_gradient(points.unbind()))
                    loss = torch.nansum(torch.as_tensor(squares))
                    if loss.requires_grad:
                        loss.backward()
                        optimiser.step()
                    history.append(loss.detach())
                    bar.update()
        return points.detach().cpu().numpy().T, torch.stack(history).cpu().numpy()
