"""A parametrised family, as it is printed and as it is proved."""

from dataclasses import dataclass
from typing import Any

import sympy

from ..potentials.landscape import Landscape


@dataclass(frozen=True)
class Family:
    """Each variable as a SymPy expression in the parameters, and in square roots that take either sign."""

    columns: dict[str, Any]
    parameters: tuple[Any, ...]
    roots: tuple[tuple[Any, Any], ...] = ()
    """A symbol for each square root, with its square: a polynomial in the parameters and earlier roots."""

    def principal(self) -> "Family":
        """The branch with the positive sign of each square root."""
        columns = self.columns
        for symbol, square in reversed(self.roots):
            columns = {
                name: column.xreplace({symbol: sympy.sqrt(square)}) for name, column in columns.items()
            }
        return Family(columns, self.parameters)

    def fields(self, landscape: Landscape) -> list[Any]:
        """The free fields of the potential along the family."""
        columns = ((self.columns[name], name in landscape.exponentiated) for name in landscape.variables)
        return [sympy.log(column) if exponentiated else column for column, exponentiated in columns]
