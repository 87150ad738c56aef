"""The relations of eq. 4.12, which only the judge sees."""

from fractions import Fraction

from harness.algebra.polynomial import Polynomial
from harness.algebra.surd import Surd

VARIABLES = ("x1", "x2", "x4", "x8", "x10")

# Each term is a whole number, then its factors; "r" is sqrt(2).
_RELATIONS = {
    "z1": "-1 r x1, 1 r x1 x8, 1 x2 x8 x10, -1 r x2 x4 x8",
    "z2": "2 x2, -2 x2 x8, 1 r x1 x10, 2 x1 x4, -1 x2 x8 x10 x10",
    "z3": "1 r x2, -1 r x2 x8, 1 r x1 x4, 1 x1 x8 x10, -1 x2 x4 x8 x10",
    "z4": "2 x2, -2 x2 x8, 1 r x1 x8 x10, 2 x1 x4 x8, -2 x2 x4 x4 x8",
    "z5": "-1 r x1 x1 x4, 1 r x2 x2 x4, 1 r x1 x2 x4 x4, -1 x1 x1 x10, -1 x2 x2 x10",
    "z6": "-2 x1, -2 x2 x4, -2 x1 x4 x4, 2 x1 x8, 1 r x2 x10, 1 x1 x8 x10 x10",
    "z7": "-2, 4 x8, -2 x8 x8, 2 x4 x4 x8, -1 x8 x8 x10 x10",
    "z8": "-2 x2 x4, -2 x1 x4 x4, 2 x2 x4 x8, 1 r x2 x10, -1 r x2 x8 x10, 1 x1 x8 x10 x10",
}


def paper_relations() -> dict[str, Polynomial]:
    """Built term by term, since parsing a formula would import SymPy."""
    relations = {}
    for name, text in _RELATIONS.items():
        terms = [term.split() for term in text.split(",")]
        exponents = [[term.count(variable) for variable in VARIABLES] for term in terms]
        surds = [Surd(Fraction(term[0]), 2 if "r" in term else 1) for term in terms]
        relations[name] = Polynomial(exponents, surds, VARIABLES)
    return relations
