"""Running a formula's graph on many points at once.

One compiled interpreter serves every formula, so a new potential costs no compilation. Each instruction
acts on a block of points, which keeps the registers in cache and the loops in SIMD.
"""

import math
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from ..arrays import Floats, Integers
from .graph import Node, ancestors

_BLOCK = 128
_OPERATIONS = (
    *("add", "sub", "mul", "div", "add_product", "sub_product"),
    *("sqrt", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan"),
)


class Tape:
    """`outputs` as a function from an (n_inputs, n) array to an (n_outputs, n) array."""

    def __init__(self, outputs: Sequence[Any], n_inputs: int) -> None:
        nodes = ancestors(outputs)
        steps = _fuse([node for node in nodes if node.operation != "input"], outputs)
        used = [item for _, _, arguments in steps for item in arguments] + list(outputs)
        constants = list(dict.fromkeys(item for item in used if not isinstance(item, Node)))
        register = {constant: n_inputs + position for position, constant in enumerate(constants)}
        register |= {node: node.arguments[0] for node in nodes if node.operation == "input"}
        size = n_inputs + len(constants)

        last_use = {item: time for time, (_, _, arguments) in enumerate(steps) for item in arguments}
        last_use |= dict.fromkeys([*outputs, *register], len(steps))
        program, spare = np.zeros((len(steps), 5), np.int64), list[int]()
        for time, (node, operation, arguments) in enumerate(steps):
            # The target is taken before the arguments are freed: loops that work in place are not vectorised.
            register[node], size = (spare.pop(), size) if spare else (size, size + 1)
            row = [_OPERATIONS.index(operation), register[node], *(register[item] for item in arguments)]
            program[time, : len(row)] = row
            spare += [register[item] for item in dict.fromkeys(arguments) if last_use[item] == time]

        self.program = program
        self._registers = np.zeros((size, _BLOCK))
        self._registers[n_inputs : n_inputs + len(constants)] = np.array(constants, dtype=float)[:, None]
        self._outputs = np.array([register[output] for output in outputs], np.int64)

    def __call__(self, inputs: Floats) -> Floats:
        results = np.empty((len(self._outputs), inputs.shape[1]))
        _run(self.program, self._registers.ravel(), np.ascontiguousarray(inputs), self._outputs, results)
        return results


def _fuse(nodes: list[Node], outputs: Sequence[Any]) -> list[tuple[Node, str, tuple[Any, ...]]]:
    """Merge each product that is used once into the sum that uses it."""
    uses: dict[Any, int] = dict.fromkeys(outputs, 2)
    for node in nodes:
        for argument in node.arguments:
            uses[argument] = uses.get(argument, 0) + 1
    steps: dict[Any, tuple[Node, str, tuple[Any, ...]]] = {}
    for node in nodes:
        steps[node] = (node, node.operation, node.arguments)
        orders = {"add": (1, -1), "sub": (1,)}.get(node.operation, ())
        for rest, product in (node.arguments[::order] for order in orders):
            if isinstance(product, Node) and product.operation == "mul" and uses[product] == 1:
                steps[node] = (node, f"{node.operation}_product", (rest, *product.arguments))
                del steps[product]
                break
    return list(steps.values())


@numba.njit(cache=True, error_model="numpy")
def _run(program: Integers, registers: Floats, inputs: Floats, outputs: Integers, results: Floats) -> None:
    # Unsigned indices spare the check for negative ones, which would stop the vectoriser.
    block = np.uint64(_BLOCK)
    for start in range(0, inputs.shape[1], _BLOCK):
        first, width = np.uint64(start), np.uint64(min(_BLOCK, inputs.shape[1] - start))
        for row in range(np.uint64(len(inputs))):
            for i in range(width):
                registers[row * block + i] = inputs[row, first + i]
        for step in range(len(program)):
            code = program[step, 0]
            to, a = np.uint64(program[step, 1]) * block, np.uint64(program[step, 2]) * block
            b, c = np.uint64(program[step, 3]) * block, np.uint64(program[step, 4]) * block
            if code == 0:
                for i in range(width):
                    registers[to + i] = registers[a + i] + registers[b + i]
            elif code == 1:
                for i in range(width):
                    registers[to + i] = registers[a + i] - registers[b + i]
            elif code == 2:
                for i in range(width):
                    registers[to + i] = registers[a + i] * registers[b + i]
            elif code == 3:
                for i in range(width):
                    registers[to + i] = registers[a + i] / registers[b + i]
            elif code == 4:
                for i in range(width):
                    registers[to + i] = registers[a + i] + registers[b + i] * registers[c + i]
            elif code == 5:
                for i in range(width):
                    registers[to + i] = registers[a + i] - registers[b + i] * registers[c + i]
            else:
                for i in range(width):
                    registers[to + i] = _elementary(code - 6, registers[a + i])
        for column in range(len(outputs)):
            source = np.uint64(outputs[column]) * block
            for i in range(width):
                results[column, first + i] = registers[source + i]


@numba.njit(cache=True, error_model="numpy")
def _elementary(code: int, x: float) -> float:
    if code < 3:
        return math.sqrt(x) if code == 0 else math.exp(x) if code == 1 else math.log(x)
    if code < 6:
        return math.sin(x) if code == 3 else math.cos(x) if code == 4 else math.tan(x)
    if code < 9:
        return math.sinh(x) if code == 6 else math.cosh(x) if code == 7 else math.tanh(x)
    return math.asin(x) if code == 9 else math.acos(x) if code == 10 else math.atan(x)
