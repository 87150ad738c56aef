"""Formulas as graphs of shared operations, with exact constants and their derivatives.

Running a function on `Graph.input`s records it. `replay` then runs the record on anything that has
arithmetic: other nodes (a substitution), tensors, or exact rational functions. So the numbers that are
sampled and the identity that is proved come from one definition.
"""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

Apply = Callable[[str, Any], Any]

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
}
_FOLDED = {("exp", 0): 1, ("cos", 0): 1, ("cosh", 0): 1, ("sqrt", 1): 1, ("log", 1): 0, ("acos", 1): 0} | {
    (name, 0): 0 for name in ("sqrt", "sin", "tan", "sinh", "tanh", "asin", "atan")
}


class Node:
    """One operation on nodes and rational numbers. Equal operations are the same object."""

    __slots__ = ("arguments", "graph", "index", "operation")

    def __init__(self, graph: "Graph", operation: str, arguments: tuple[Any, ...]) -> None:
        self.graph, self.operation, self.arguments, self.index = graph, operation, arguments, len(graph.nodes)

    def __add__(self, other: Any) -> Any:
        return self if other == 0 else self._commuting("add", other)

    def __mul__(self, other: Any) -> Any:
        return 0 if other == 0 else self if other == 1 else self._commuting("mul", other)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> Any:
        return self if other == 0 else 0 if other is self else self.graph.node("sub", self, other)

    def __rsub__(self, other: Any) -> Any:
        return self.graph.node("sub", other, self)

    def __neg__(self) -> Any:
        return 0 - self

    def __truediv__(self, other: Any) -> Any:
        return (
            self.graph.node("div", self, other) if isinstance(other, Node) else self * (1 / Fraction(other))
        )

    def __rtruediv__(self, other: Any) -> Any:
        return 0 if other == 0 else self.graph.node("div", other, self)

    def __pow__(self, power: int) -> Any:
        if power < 0:
            return 1 / self**-power
        if power < 2:
            return self if power else 1
        half = self ** (power // 2)
        return half * half * self ** (power % 2)

    def _commuting(self, operation: str, other: Any) -> "Node":
        swap = isinstance(other, Node) and other.index < self.index
        return self.graph.node(operation, *((other, self) if swap else (self, other)))


class Graph:
    def __init__(self) -> None:
        self.nodes: dict[tuple[Any, ...], Node] = {}

    def node(self, operation: str, *arguments: Any) -> Node:
        key = (operation, *arguments)
        if key not in self.nodes:
            self.nodes[key] = Node(self, operation, arguments)
        return self.nodes[key]

    def input(self, position: int) -> Node:
        return self.node("input", position)

    def apply(self, function: str, argument: Any) -> Any:
        """An elementary function, by its SymPy name."""
        folded = _FOLDED.get((function, argument))
        return self.node(function, argument) if folded is None else folded


def apply_to_arrays(function: str, argument: Any) -> Any:
    return getattr(np, function)(argument)


def ancestors(outputs: Sequence[Any]) -> list[Node]:
    """The nodes that `outputs` depend on, each after its arguments."""
    seen: set[Node] = set()
    pending = list(outputs)
    while pending:
        node = pending.pop()
        if isinstance(node, Node) and node not in seen:
            seen.add(node)
            pending.extend(node.arguments)
    return sorted(seen, key=operator.attrgetter("index"))


class Program:
    """The operations behind `outputs`, in an order that can be run many times."""

    def __init__(self, outputs: Sequence[Any]) -> None:
        nodes = ancestors(outputs)
        inputs = [node for node in nodes if node.operation == "input"]
        steps = [node for node in nodes if node.operation != "input"]
        used = [*outputs, *(argument for node in steps for argument in node.arguments)]
        self._constants = list(dict.fromkeys(item for item in used if not isinstance(item, Node)))
        place = {item: index for index, item in enumerate([*self._constants, *inputs, *steps])}
        self._positions = [node.arguments[0] for node in inputs]
        self._outputs = [place[output] for output in outputs]
        self.steps = [
            (
                ARITHMETIC.get(node.operation),
                node.operation,
                place[node.arguments[0]],
                place[node.arguments[-1]],
            )
            for node in steps
        ]

    def __call__(self, inputs: Sequence[Any], apply: Apply, number: Callable[[Any], Any]) -> list[Any]:
        values = [*map(number, self._constants), *(inputs[position] for position in self._positions)]
        for arithmetic, name, first, last in self.steps:
            result = arithmetic(values[first], values[last]) if arithmetic else apply(name, values[first])
            values.append(number(result) if type(result) is int else result)
        return [values[index] for index in self._outputs]


def replay(
    outputs: Sequence[Any], inputs: Sequence[Any], apply: Apply, number: Callable[[Any], Any] = Fraction
) -> list[Any]:
    """The values of `outputs` at `inputs`. `number` converts the rational constants."""
    return Program(outputs)(inputs, apply, number)


def eliminate(lower: list[list[Any]], right: list[Any]) -> list[Any]:
    """Gaussian elimination in place, on the lower triangle of a symmetric matrix. Returns 1 / each pivot."""
    inverse_pivots = []
    for k in range(len(right)):
        inverse_pivots.append(Fraction(1) / lower[k][k])
        for i in range(k + 1, len(right)):
            if (factor := lower[i][k] * inverse_pivots[k]) != 0:
                right[i] = right[i] - factor * right[k]
                for j in range(k + 1, i + 1):
                    lower[i][j] = lower[i][j] - factor * lower[j][k]
    return inverse_pivots


def gradient(output: Any, inputs: Sequence[Node]) -> list[Any]:
    """All partial derivatives of one output, in reverse mode."""
    adjoints: dict[Any, Any] = {output: 1}
    for node in reversed(ancestors([output])):
        for argument, slope in _slopes(node):
            adjoints[argument] = _accumulate(adjoints.get(argument, 0), slope, adjoints.get(node, 0))
    return [adjoints.get(node, 0) for node in inputs]


def jacobian(outputs: Sequence[Any], inputs: Sequence[Node]) -> list[list[Any]]:
    """Entry [i][j] is the derivative of output i by input j, in forward mode."""
    tangents: dict[Any, dict[Node, Any]] = {node: {node: 1} for node in inputs}
    for node in ancestors(outputs):
        total = tangents.setdefault(node, {})
        for argument, slope in _slopes(node):
            for source, tangent in tangents[argument].items():
                total[source] = _accumulate(total.get(source, 0), slope, tangent)
    return [[tangents.get(output, {}).get(node, 0) for node in inputs] for output in outputs]


def _accumulate(total: Any, slope: Any, change: Any) -> Any:
    return total - change if slope == -1 else total + slope * change


def _slopes(node: Node) -> list[tuple[Node, Any]]:
    """Each argument that is a node, with the derivative of `node` by it."""
    if not any(isinstance(argument, Node) for argument in node.arguments):
        return []
    first, last, apply = node.arguments[0], node.arguments[-1], node.graph.apply
    rules: dict[str, Callable[[], tuple[Any, ...]]] = {
        "add": lambda: (1, 1),
        "sub": lambda: (1, -1),
        "mul": lambda: (2 * first, 0) if first is last else (last, first),
        "div": lambda: (1 / last, -node / last),
        "exp": lambda: (node,),
        "log": lambda: (1 / first,),
        "sqrt": lambda: (Fraction(1, 2) / node,),
        "sin": lambda: (apply("cos", first),),
        "cos": lambda: (-apply("sin", first),),
        "tan": lambda: (1 + node**2,),
        "sinh": lambda: (apply("cosh", first),),
        "cosh": lambda: (apply("sinh", first),),
        "tanh": lambda: (apply("cosh", first) ** -2,),
        "asin": lambda: (1 / apply("sqrt", 1 - first**2),),
        "acos": lambda: (-1 / apply("sqrt", 1 - first**2),),
        "atan": lambda: (1 / (1 + first**2),),
    }
    pairs = zip(node.arguments, rules[node.operation](), strict=True)
    return [(argument, slope) for argument, slope in pairs if isinstance(argument, Node)]
