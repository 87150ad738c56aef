"""What a user's rows say of a polynomial that someone else proposes."""

from collections.abc import Iterable

from ..algebra import monomials
from ..algebra.polynomial import Polynomial
from ..arrays import Floats
from ..numerics.fitting import refit
from .canonical import PRINTED_PRECISION, Canonicaliser
from .completion import completed
from .evidence import ROUNDING_LEVEL, Evidence


class Support:
    def __init__(self, values: Floats, held_out: Floats) -> None:
        self._canonicaliser = Canonicaliser(values)
        self.seen = self._canonicaliser.evidence
        self.unseen = Evidence(held_out, self.seen.units)

    def relation(self, polynomial: Polynomial) -> Polynomial | None:
        """Its canonical form, if that vanishes."""
        numeric, exact = self._canonicaliser.forms(polynomial)
        return next((form for form in (exact, numeric) if form and self._holds(form)), None)

    def contradiction(self, target: Polynomial) -> str:
        best = refit(target, self.seen.points)
        if self.seen.distance(target) > 2 * self.seen.distance(best) + PRINTED_PRECISION:
            return f"the points fit {best.monic()!r} far better"
        return "" if self.seen.vanishes(best, rough=True) else "it does not vanish on the points"

    def noise(self, relations: Iterable[Polynomial]) -> Floats:
        return self.seen.units * max(map(self.seen.distance, relations), default=0.0)

    def _holds(self, polynomial: Polynomial) -> bool:
        # Floats can be tuned to follow a smooth shape very closely, so they get less benefit of the doubt.
        rounding = ROUNDING_LEVEL if polynomial.exact else 1e-12
        if not all(each.vanishes(polynomial, rounding=rounding) for each in (self.unseen, self.seen)):
            return False
        residual, n_variables = self.unseen.distance(polynomial), len(polynomial.variables)
        if residual <= PRINTED_PRECISION or polynomial.n_terms > 40 or len(self.unseen.points) < 20:
            return True
        degrees = range(1, max(polynomial.degree, 2) + 1)
        basis = monomials.basis(
            n_variables, max(sum(monomials.count(n_variables, d) <= 3000 for d in degrees), 1)
        )
        return (
            self.unseen.distance(completed(polynomial, basis, self.seen.points, self.unseen)) >= residual / 2
        )
