"""A neural network that stands in for the unknown function, so that it can be probed between the points."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch

from harness.arrays import Floats
from harness.numerics.distance import spread

from .problem import Problem, typical_size

_WIDTH = 32
_STEPS_BETWEEN_CLOCK_CHECKS = 50
_HELD_OUT = 0.2


@dataclass(frozen=True)
class Surrogate:
    layers: list[tuple[torch.Tensor, torch.Tensor]]
    input_centre: Floats
    input_units: Floats
    centre: float
    unit: float

    def __call__(self, inputs: Floats) -> Floats:
        with torch.no_grad():
            return self.forward(self.standardise(inputs)).numpy() * self.unit + self.centre

    def gradient(self, inputs: Floats) -> Floats:
        standard = self.standardise(inputs).requires_grad_()
        (slopes,) = torch.autograd.grad(self.forward(standard).sum(), standard)
        return slopes.numpy() * self.unit / self.input_units

    def standardise(self, inputs: Floats) -> torch.Tensor:
        return torch.from_numpy((inputs - self.input_centre) / self.input_units)

    def forward(self, signal: torch.Tensor) -> torch.Tensor:
        for weight, bias in self.layers[:-1]:
            signal = torch.nn.functional.silu(torch.addmm(bias, signal, weight))
        weight, bias = self.layers[-1]
        return torch.addmm(bias, signal, weight)[:, 0]


def train(problem: Problem, steps: int, rng: np.random.Generator) -> tuple[Surrogate, float]:
    """Fit by L-BFGS. Returns the network and its error on held-out rows, in units of the target's spread."""
    inputs, target = problem.inputs, problem.target
    widths = [inputs.shape[1], _WIDTH, _WIDTH, 1]
    layers = [
        (_parameter(rng.normal(0, fan_in**-0.5, (fan_in, fan_out))), _parameter(rng.normal(0, 0.5, fan_out)))
        for fan_in, fan_out in pairwise(widths)
    ]
    network = Surrogate(
        layers, np.median(inputs, axis=0), spread(inputs), float(np.median(target)), float(spread(target))
    )
    n_held = int(_HELD_OUT * len(target))
    standard = network.standardise(inputs[n_held:])
    wanted = torch.from_numpy((target[n_held:] - network.centre) / network.unit)
    optimiser = torch.optim.LBFGS(
        [tensor for layer in layers for tensor in layer],
        max_iter=_STEPS_BETWEEN_CLOCK_CHECKS,
        history_size=30,
        tolerance_grad=0.0,
        tolerance_change=0.0,
        line_search_fn="strong_wolfe",
    )

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = torch.nn.functional.smooth_l1_loss(network.forward(standard), wanted, beta=0.05)
        value.backward()
        return value

    for _ in range(0, steps, _STEPS_BETWEEN_CLOCK_CHECKS):
        if problem.out_of_time:
            break
        optimiser.step(loss)
    return network, typical_size(network(inputs[:n_held]) - target[:n_held]) / network.unit


def _parameter(values: Floats) -> torch.Tensor:
    return torch.from_numpy(values).requires_grad_()
