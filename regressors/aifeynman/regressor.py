"""The `aifeynman` regressor."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import sympy
import torch
from threadpoolctl import threadpool_limits

from harness.algebra.polynomial import Polynomial
from harness.errors import InputError, require_integer

from ..explicit import ExplicitRegressor, Run, input_names
from .problem import Problem
from .solver import Solver


class AIFeynman(ExplicitRegressor):
    """AIFeynman-style search: fits, brute force, and recursion on the structure that a network reveals.

    A `polyfit_degree`, `max_expressions` or `network_steps` of 0 turns that stage off.
    """

    def __init__(
        self,
        time_budget: float = 50.0,
        rounds: int | None = None,
        n_samples: int = 1000,
        max_degree: int = 8,
        max_terms: int = 40,
        polyfit_degree: int = 5,
        rational_fit: bool = True,
        max_expressions: int = 50_000_000,
        network_steps: int = 500,
        seed: int = 0,
        threads: int = 1,
        timeout: float | None = None,
    ) -> None:
        super().__init__(time_budget, rounds, n_samples, max_degree, max_terms, seed, threads, timeout)
        self.polyfit_degree = require_integer("polyfit_degree", polyfit_degree, 0, 30)
        if not isinstance(rational_fit, bool):
            raise InputError(f"rational_fit must be true or false, not {rational_fit!r}")
        self.rational_fit = rational_fit
        self.max_expressions = require_integer("max_expressions", max_expressions, 0, 10**10)
        self.network_steps = require_integer("network_steps", network_steps, 0, 10**6)
        if not (polyfit_degree or max_expressions):
            raise InputError(
                "polyfit_degree and max_expressions are both 0: raise one, or no formula is tried"
            )

    def warm_up(self) -> None:
        # PyTorch imports its compiler, for seconds, when the first optimiser is built.
        if self.network_steps:
            torch.optim.LBFGS([torch.zeros(1, requires_grad=True)])

    def fit(self, points: Any) -> list[Polynomial]:
        threads_before = torch.get_num_threads()
        torch.set_num_threads(self.threads)
        try:
            with threadpool_limits(self.threads), torch.enable_grad():
                return super().fit(points)
        finally:
            torch.set_num_threads(threads_before)

    def search(self, run: Run) -> Iterator[list[Any]]:
        symbols = tuple(map(sympy.Symbol, input_names(run.inputs.shape[1])))
        problem = Problem(run.inputs, run.target, symbols, run.deadline)
        rng = np.random.default_rng(run.seed)
        degree = min(self.polyfit_degree, self.max_degree)
        solver = Solver(degree, self.rational_fit, self.max_expressions, self.network_steps, rng)
        # Most of the expressions tried divide by zero or take a negative root somewhere.
        quiet_next = np.errstate(all="ignore")(next)
        fronts = map(problem.front, solver.solve(problem))
        while (front := quiet_next(fronts, None)) is not None:
            yield [formula.expression for formula in front]
