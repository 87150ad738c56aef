"""The loop over degrees."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from harness import live
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats
from harness.numerics.distance import signed_distances, spread
from harness.numerics.fitting import Fit
from harness.vanishing.evidence import Evidence
from harness.vanishing.exact import exact_form

from .frame import Frame
from .outliers import inliers, within_noise
from .selection import Selection
from .space import find_space

ROWS_A_MONOMIAL = 5
_LEAST_ROWS, _SCREEN_ROWS = 1500, 1000
# Above this distance more rows buy precision that matters.
_NOISY = 1e-4


class Search:
    """Fits on `rows` and validates on `check`, which no fit ever sees."""

    def __init__(
        self,
        rows: Floats,
        check: Floats,
        variables: Sequence[str],
        rng: np.random.Generator,
        exact_only: bool = False,
    ) -> None:
        self.rows, self.check, self.variables, self.rng = rows, check, variables, rng
        self.units = spread(np.vstack([rows[:_LEAST_ROWS], check]))
        # A small check set cannot show a pattern that the fitted rows can.
        tested = [check] if len(check) >= 1000 else [check, np.vstack([check, rows])]
        self.evidence = [Evidence(each, self.units) for each in tested]
        self.relations: list[Polynomial] = []
        self.noise = 0.0
        self.has_outliers, self.exact_only = False, exact_only

    def run(self, max_degree: int, max_terms: int) -> list[Polynomial]:
        for degree in range(1, max_degree + 1):
            frame = Frame(self.rows[:_LEAST_ROWS], self.units, self.variables, degree)
            multiples, rest = frame.split_by(self.relations, np.clip(3 * self.noise, 1e-7, 0.05))
            if not 1 < rest.shape[1] <= 5 * len(self.rows):
                break
            fits = self._new_relations(frame, multiples, rest, max_terms)
            new = [exact_form(fit) or fit.polynomial.monic() for fit in fits]
            live.found(new)
            if degree == 1 and (copies := [each for each in new if each.n_terms <= 2]):
                return self._without_copies(copies, max_degree, max_terms)
            self.relations += new
            self.noise = max([self.noise, *(fit.distance for fit in fits)])
            for relation in new[:8] if degree < max_degree else []:
                self._drop_rows_off(relation)
        return self.relations

    def _drop_rows_off(self, relation: Polynomial) -> None:
        misses = np.abs(signed_distances(relation, self.rows, self.units))
        kept = within_noise(misses)
        self.has_outliers |= bool((misses[~kept] > 1e-2).any())
        self.rows = self.rows[kept]

    def _without_copies(self, copies: list[Polynomial], max_degree: int, max_terms: int) -> list[Polynomial]:
        """Go on without constant and proportional columns, which would only restate every relation."""
        dropped = {int(np.flatnonzero(copy.used)[-1]): copy for copy in copies}
        kept = [column for column in range(len(self.variables)) if column not in dropped]
        if not kept:
            return copies
        names = [self.variables[column] for column in kept]
        rest = Search(self.rows[:, kept], self.check[:, kept], names, self.rng, self.exact_only)
        return [
            *dropped.values(),
            *(each.in_variables(self.variables) for each in rest.run(max_degree, max_terms)),
        ]

    def _new_relations(self, frame: Frame, multiples: Floats, rest: Floats, max_terms: int) -> list[Fit]:
        enough = self.rows[: max(_LEAST_ROWS, ROWS_A_MONOMIAL * rest.shape[1])]
        sample = self.rows if self.noise > _NOISY else enough
        # Outliers in a variable would have shown in any relation that has it.
        tested = np.any([relation.used for relation in self.relations], axis=0)
        if self.has_outliers or not tested.all():
            sample = sample[inliers(frame, rest, sample)]
        pencil = frame.pencil(frame.features(sample))
        spectrum = pencil.times(rest).spectrum()
        screen = Evidence(frame.standardise(self.check[:_SCREEN_ROWS]), np.ones(len(self.units)))
        space = find_space(frame, spectrum, multiples, rest, len(sample), screen, self.noise)
        fits = []
        if space is not None:
            confirm = partial(
                self._confirm, rows=np.asfortranarray(self.rows if space.level > _NOISY else enough)
            )
            fits = Selection(frame, pencil, len(sample), space, confirm).relations(max_terms, self.rng)
        best_miss = float(spectrum.distances[space.fresh.shape[1] if space and fits else 0])
        return self._believable(fits, best_miss, rest.shape[1])

    def _believable(self, fits: list[Fit], best_miss: float, n_searched: int) -> list[Fit]:
        """Where an approximation could have passed the tests, only exact coefficients set a relation apart.

        That is so with few noisy points, and on shapes that non-relations already fit closely.
        """
        overdetermined = len(self.rows) >= 2 * n_searched
        easily_fitted = self.exact_only or (overdetermined and best_miss < 1e-4)
        self.exact_only |= bool(overdetermined and best_miss < 3e-3)
        few = len(self.rows) < min(3 * n_searched, 60)

        def is_doubtful(fit: Fit) -> bool:
            is_flexible = fit.polynomial.n_terms > (4 if fit.distance > 1e-12 else max(len(self.rows) / 2, 6))
            # No approximation reaches the rounding error with so few terms.
            is_beyond_doubt = fit.polynomial.n_terms <= 5 and fit.distance < 1e-13
            return (easily_fitted and not is_beyond_doubt) or (few and is_flexible)

        return [fit for fit in fits if not is_doubtful(fit) or exact_form(fit)]

    def _confirm(self, relation: Polynomial, rows: Floats) -> Iterator[Fit]:
        """Its fitted forms that hold on unseen points, the shortest first."""
        given = Fit.weigh(relation, rows, self.units)
        polished = given.polished()
        for _ in range(4 if polished.distance < given.distance / 2 else 0):
            # Better coefficients show more of the outliers.
            before = Fit.weigh(polished.polynomial, rows, self.units)
            if (polished := before.polished()).distance > before.distance / 2:
                break
        pruned = polished.pruned()
        for fit in [polished, given] if pruned is polished else [pruned, polished, given]:
            # Too few points cannot tell noise from the misfit of a flexible polynomial.
            is_testable = len(rows) >= (fit.polynomial.n_terms - 1) * (1 if fit.distance < 1e-12 else 3)
            if is_testable and all(evidence.vanishes(fit.polynomial) for evidence in self.evidence):
                yield fit
