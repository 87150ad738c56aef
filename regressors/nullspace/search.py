"""Proposes polynomials, degree by degree. Whether one is a relation is for `Evidence` alone to say."""

import numpy as np

from harness import live
from harness.algebra import monomials
from harness.algebra.polynomial import Polynomial
from harness.arrays import Floats, Mask
from harness.numerics.distance import jacobian_rank, signed_distances
from harness.numerics.echelon import unsolved_columns
from harness.numerics.outliers import least_leverage, outlier_distance
from harness.numerics.pencil import Pencil, triangular
from harness.vanishing import Evidence, Verdict, choose
from harness.vanishing.measurements import Measurements
from harness.vanishing.noise import ARITHMETIC, MAX_THICKNESS, SHARP

from . import short
from .frame import Frame
from .space import ROUNDING, SMALL_BASIS, Space

ROWS_A_MONOMIAL = 5
FEW = 10
"""Short relations beyond a generating set are returned only if there are no more than this."""
_ROWS, _NOISY_ROWS, _NOISY = 600, 8000, 1e-4
_CORE_SHARE, _CLEANED_SHARE = 0.6, 0.95
_LEAST_GAP, _GRAPH_GAP, _WIDE_GAP = 1.25, 3.0, 10.0
_NEAR, _ROUGH = 0.05, 0.025
_PATIENCE = 6
_MAX_TRIMMED, _MAX_SHORT = 500, 1000


class Search:
    """Verdicts that set aside more than the share `max_wild` of the rows are noted, and not built on."""

    def __init__(
        self, evidence: Evidence, max_terms: int, rng: np.random.Generator, max_wild: float = 1.0
    ) -> None:
        self.evidence, self.max_terms, self.rng, self.max_wild = evidence, max_terms, rng, max_wild
        self.table = evidence.table
        self.verdicts: list[Verdict] = []
        self.generators: list[Verdict] = []
        """Each was new when it was found."""
        self.extras: list[Verdict] = []
        self._with_outliers: list[Verdict] = []
        self._forgotten: list[Verdict] = []
        self._leftover = 1.0
        """The distance of the nearest polynomial that the last dense search did not account for."""

    @property
    def noise(self) -> float:
        return max((verdict.fit.thickness for verdict in self.generators), default=0.0)

    @property
    def relations(self) -> list[Polynomial]:
        return [verdict.polynomial for verdict in self.generators]

    def free(self, max_terms: float = np.inf) -> Mask:
        """The columns left when the constants, and the linear relations of so few columns, are solved."""
        solved = [each for each in self.relations if each.used.sum() <= max_terms]
        return unsolved_columns([*self.evidence.constants, *solved], self.table.units)

    def run(self, max_degree: int) -> int:
        """Returns the degree up to which it could search all monomials."""
        reached = 0
        # Where a relation holds to the last digit, its approximations of lower degree need no weighing.
        if (first := self._sharp_degree(max_degree)) > 1:
            reached = self._raise_degree(first, max_degree)
            if self.generators and self._is_sharp_curve():
                return reached
        top = first - 1 if self.generators else max_degree
        self.linear()
        linear, lower = list(self.generators), 0
        if self.noise > _ROUGH and top > 1:
            # A wide scatter about a line may be a thin curved variety, seen from the side.
            self.dense(unsolved_columns(self.evidence.constants, self.table.units), 2)
            linear = list(self.generators)
        if is_crowded := self.noise > ARITHMETIC and self.free().sum() < self.free(max_terms=2).sum():
            # The multiples of an imperfect linear relation crowd out others, unless its column goes.
            lower = self._raise_degree(2, top, max_terms=np.inf)
        curved = self.generators[len(linear) :]
        if not (is_crowded and curved) or any(each.polynomial.n_terms > self.max_terms for each in curved):
            self.generators = linear
            lower = max(lower, self._raise_degree(2, top))
            self.generators += [each for each in curved if each not in self.generators]
        if lower < top or self.may_hide_short():
            self.short(top)
        return max(reached, lower)

    def linear(self) -> None:
        """Solving for columns leaves a relation that the row reduction missed as the only one."""
        n_free = len(self.table.units) + 1
        while 1 < (free := self.free()).sum() < n_free and self.dense(free, 1) and self._leftover < _NEAR:
            n_free = free.sum()

    def dense(self, free: Mask, degree: int) -> bool:
        """Search all monomials of this degree at once. False if the rows are too few for that."""
        is_curve = self._is_sharp_curve()
        if (self.free() if is_curve else free).sum() < 2 + is_curve:
            return True
        frame, known = Frame(self.table, free, degree), len(self.generators)
        multiples, rest = frame.split_by(self.relations, np.clip(3 * self.noise, 1e-7, 0.05))
        if not 1 < rest.shape[1] <= 5 * len(self.table):
            return False
        n_rows = max(_ROWS, ROWS_A_MONOMIAL * rest.shape[1])
        rows = self._inliers(self.table.thinned(max(n_rows, _NOISY_ROWS * (self.noise > _NOISY)))).values
        features = frame.features(rows)
        pencil = frame.pencil(features)
        if is_curve and pencil.times(rest).spectrum().distances[0] > ARITHMETIC:
            return True
        if (multiples.size and self._is_overtaken(pencil)) or self._propose(
            frame, pencil, len(rows), multiples, rest
        ):
            return self.dense(free, degree)
        if degree > 1 and all(each.fit.systematic for each in self.generators if each.fit.shape.degree > 1):
            self._graphs(frame, pencil, len(rows))
        is_trimmable = rest.shape[1] < min(_CORE_SHARE * len(rows) / 2, _MAX_TRIMMED)
        if len(self.generators) == known and is_trimmable and self._may_hide_outliers(free):
            # Known relations have shown most outliers. What is left of them is few, and needs many rows.
            is_cleaned, leftover = any(each.fit.has_outliers for each in self.generators), self._leftover
            share, kept = (_CLEANED_SHARE, len(rows)) if is_cleaned else (_CORE_SHARE, n_rows)
            core = _core(
                features[:kept] @ rest, np.abs((rows[:kept] - self.table.centre) / self.table.units), share
            )
            trimmed = frame.pencil(features[:kept][core])
            self._propose(frame, trimmed, int(core.sum()), multiples, rest, is_trimmed=True)
            self._leftover = leftover
        return True

    def short(self, max_degree: int) -> None:
        """Search for few terms, again and again while that finds something."""
        free = self.free()
        degree = sum(monomials.count(int(free.sum()), d) <= _MAX_SHORT for d in range(1, max_degree + 1))
        while degree > 1 and free.sum() > 1:
            basis, known = monomials.basis_in(free, degree), len(self.generators)
            for settled in filter(_is_settled, self.generators):
                basis = basis[(basis < settled.polynomial.exponents[0]).any(axis=1)]
            for polynomial in short.short_polynomials(self._inliers(self.table.thinned(_ROWS)), basis):
                self.offer(polynomial)
            if not any(map(_is_settled, self.generators[known:])):
                return

    def may_hide_short(self) -> bool:
        """Whether a relation is open to a shorter one, a column is in none, or the last spectrum had more."""
        is_open = any(
            each.fit.shape.degree > 2 - bool(each.fit.systematic) and not _is_settled(each)
            for each in self.generators
        )
        return is_open or not self._has_all_columns() or self._leftover < 3 * max(self.noise, ROUNDING)

    def offer(self, polynomial: Polynomial) -> Verdict | None:
        if verdict := self._weigh(polynomial):
            self._accept(verdict)
        return verdict

    def _raise_degree(self, low: int, high: int, max_terms: float = 2) -> int:
        for degree in range(low, high + 1):
            # Copies of a column would only restate every relation. Other columns may make one shorter.
            free, known = self.free(max_terms), list(self.generators)
            if not self.dense(free, degree):
                return degree - 1
            if sum(each.fit.has_outliers for each in self.generators if each not in known) > 1:
                # Outliers split the space. Without them it is whole, and so are its short members.
                found, self.generators = self.generators, known
                self.dense(free, degree)
                self.generators = list(dict.fromkeys([*self.generators, *found]))
        return high

    def _has_all_columns(self) -> bool:
        """Then the relations have shown how noisy each column is."""
        curved = [each.fit.shape.used for each in self.generators if each.fit.shape.degree > 1]
        return not (self.free() & ~np.any(curved, axis=0)).any()

    def _sharp_degree(self, max_degree: int) -> int:
        """That of the first monomial which is a combination of earlier ones, as far as one small QR sees."""
        table, free = self.table.thinned(_ROWS), self.free()
        limit = min(SMALL_BASIS, len(table) // 2)
        degree = sum(monomials.count(int(free.sum()), d) <= limit for d in range(1, max_degree + 1))
        if degree < 2 or free.sum() < 2:
            return 0
        frame = Frame(table, free, degree)
        heights = triangular(frame.features(table.values[: 3 * len(frame.exponents)]))
        is_dependent = np.abs(heights.diagonal()) <= _NOISY * np.linalg.norm(heights, axis=0)
        if not (degree := int(frame.exponents[is_dependent.argmax()].sum())):
            return 0
        # So is the power of a noisy relation, whose gradient is as small.
        frame = Frame(table, free, degree)
        pencil = frame.pencil(frame.features(table.values[: 3 * len(frame.exponents)]))
        distances = pencil.spectrum().distances.clip(ROUNDING, 1)
        is_apart = distances[0] < _NOISY and (distances[1:] / distances[:-1]).max() > _WIDE_GAP**3
        return degree * bool(distances[0] < ARITHMETIC or is_apart)

    def _is_sharp_curve(self) -> bool:
        """Then no relation is left to lower the dimension, and any further one is as sharp."""
        table, sharp = (
            self.table,
            [each.polynomial for each in self.generators if each.fit.thickness < ARITHMETIC],
        )
        wanted = len(table.units) - len(self.evidence.constants) - 1
        return len(sharp) >= wanted > 0 and jacobian_rank(sharp, table.probes, table.units, 1e-5) >= wanted

    def _is_overtaken(self, pencil: Pencil) -> bool:
        """Forget rough relations if something here is far closer, since their multiples would hide it."""
        curved = [
            each for each in self.generators if each.fit.shape.degree > 1 or each.fit.thickness > _ROUGH
        ]
        curved = [each for each in curved if each not in self._forgotten]
        if not curved or not all(each.fit.systematic or each.fit.thickness > _ROUGH for each in curved):
            return False
        least = max(pencil.spectrum().distances[0], SHARP)
        is_far = [
            least < each.fit.thickness / 10 and (least == SHARP or each.fit.thickness > _ROUGH)
            for each in curved
        ]
        self._forgotten += [each for each, far in zip(curved, is_far, strict=True) if far]
        self.generators = [each for each in self.generators if each not in self._forgotten]
        self._with_outliers = [each for each in self._with_outliers if each not in self._forgotten]
        return any(is_far)

    def _propose(
        self,
        frame: Frame,
        pencil: Pencil,
        n_rows: int,
        multiples: Floats,
        rest: Floats,
        is_trimmed: bool = False,
    ) -> bool:
        """Try the directions below the widest gaps of the spectrum. True if more may lie above them."""
        spectrum = pencil.times(rest).spectrum()
        distances = spectrum.distances.clip(ROUNDING, 1)
        self._leftover = distances[0]
        gaps = distances[1:] / distances[:-1] * (distances[:-1] <= 1.3 * MAX_THICKNESS)
        sizes = [int(size) + 1 for size in np.argsort(-gaps)[:2] if gaps[size] > _LEAST_GAP]
        n_rounded = int((distances <= ROUNDING).sum())
        # On a short smooth piece approximations crowd in above the relations, and leave no gap.
        is_crowded = 0 < n_rounded < len(distances) and gaps.max() < _WIDE_GAP**3
        for size in dict.fromkeys([n_rounded] * bool(is_crowded) + sizes):
            # A series of approximations has gaps too, but none that stands out.
            above, is_noisy = gaps[size:].max(initial=0), distances[size - 1] > ROUNDING
            if is_noisy and (self.generators or size > 1) and gaps[size - 1] < 1.2 * above < _WIDE_GAP:
                continue
            if (
                is_noisy
                and distances[size - 1] > 30 * self.noise
                and self._has_all_columns()
                and gaps[size - 1] < _WIDE_GAP / 2
            ):
                continue
            space = Space(frame, pencil, spectrum, multiples, rest, size, n_rows)
            if self._span(space, n_rows):
                self._leftover = distances[size - space.missing.shape[1]]
                if space.missing.size or self.generators[-1].fit.has_outliers:
                    # Fewer directions, or cleaner rows, make the rest easier.
                    return is_noisy or self.generators[-1].fit.has_outliers
                return above > _WIDE_GAP or (is_noisy and distances[size] < _NEAR)
        # Thick noise closes every gap, and only the moments of many rows can open one again.
        is_whole = not (is_trimmed or multiples.size) and len(rest) == rest.shape[1] <= SMALL_BASIS
        if (
            is_whole
            and 0.01 < distances[0] < 1.3 * MAX_THICKNESS
            and len(self.table) > 5000
            and not self.generators
        ):
            self.offer(frame.polynomial(spectrum.vectors[:, 0]))
        return False

    def _graphs(self, frame: Frame, pencil: Pencil, n_rows: int) -> None:
        """Try each column as a polynomial or a ratio of the others, where approximations are fewer."""
        exponents, found, free = frame.exponents, [], self.free()
        if free.sum() < 2 or monomials.count(int(free.sum()), frame.degree) > SMALL_BASIS:
            return
        for powers in exponents.T[free]:
            for kept in ((powers == 0) | (exponents.sum(axis=1) == 1), powers <= 1):
                rest = np.eye(len(exponents))[:, kept & ~exponents[:, ~free].any(axis=1)]
                least, second = pencil.times(rest).spectrum().distances[:2].clip(ROUNDING, 1)
                if (
                    least < MAX_THICKNESS
                    and rest.shape[1] < n_rows
                    and (second > _GRAPH_GAP * least or least == ROUNDING)
                ):
                    found.append((least / second * (least > ROUNDING), rest))
        known = len(self.generators)
        for _, rest in sorted(found, key=lambda each: each[0])[:3]:
            if all(each.fit.systematic for each in self.generators[known:]):
                self._propose(frame, pencil, n_rows, rest[:, :0], rest)

    def _span(self, space: Space, n_rows: int) -> bool:
        """Accept the sparsest relations that generate the space, and the other short ones if they are few."""
        frame, known = space.frame, len(self.generators)
        patience, spare, is_noisy = _PATIENCE, [], space.level > 10 * ARITHMETIC
        for polynomial, direction in space.members(self.rng):
            # Noise leaves stray terms, which the fit removes.
            is_short = polynomial.n_terms <= self.max_terms + 2 * is_noisy
            if not patience or not (is_short or space.missing.size) or polynomial.n_terms >= n_rows:
                break
            if not space.is_new(direction):
                spare += [polynomial] * is_short
            elif not (verdict := self._weigh(polynomial)):
                patience -= 1
                if not is_noisy and polynomial.n_terms < len(frame.exponents) / 2:
                    # Adding known relations to it would only hide why it was refused.
                    space.add(direction)
            elif not frame.holds(verdict.polynomial):
                self._accept(verdict)
                break
            elif space.is_new(
                direction := space.fresh.T @ frame.vector(verdict.polynomial), 3 * verdict.error
            ):
                space.add(direction)
                self._accept(verdict)
                patience = _PATIENCE
            else:
                patience -= 1
        if len(self.generators) > known and frame.degree > 1 and len(spare) <= FEW * (3 if is_noisy else 1):
            self._add_extras(spare, space)
        return len(self.generators) > known

    def _add_extras(self, spare: list[Polynomial], space: Space) -> None:
        # Any two relations that share a term give a third, which says nothing new.
        lengths = sorted(each.polynomial.n_terms for each in self.generators if each.fit.shape.degree > 1)
        most_terms = min(self.max_terms, max(sum(lengths[:2]) - 3, 3))
        extras = [
            each
            for each in dict.fromkeys(filter(None, map(self._weigh, spare)))
            if each not in self.generators
            and each.polynomial.n_terms <= most_terms
            and each.polynomial.degree == space.frame.degree
            and space.frame.holds(each.polynomial)
            and np.linalg.norm(space.fresh.T @ space.frame.vector(each.polynomial)) > space.tolerance
        ]
        if len(extras) <= FEW:
            self.extras += extras
            live.found(each.polynomial for each in extras)

    def _weigh(self, polynomial: Polynomial) -> Verdict | None:
        verdicts = self.evidence.weigh(polynomial)
        self.verdicts += verdicts
        return next(
            iter(choose(each for each in verdicts if not each.doubt and each.fit.wild <= self.max_wild)[0]),
            None,
        )

    def _accept(self, verdict: Verdict) -> None:
        if verdict not in self.generators:
            self.generators.append(verdict)
            self._with_outliers += [verdict] * (
                verdict.fit.has_outliers and verdict not in self._with_outliers
            )
            live.found([verdict.polynomial])

    def _inliers(self, table: Measurements) -> Measurements:
        kept = np.ones(len(table), bool)
        for verdict in self._with_outliers[:8]:
            misses = np.abs(signed_distances(verdict.polynomial, table.values, table.units))
            kept &= misses <= np.quantile(misses, 1 - verdict.fit.wild)
        return table if kept.all() else table.rows(kept)

    def _may_hide_outliers(self, free: Mask) -> bool:
        """Those in a column would have shown in any relation that has it."""
        tested = np.any([each.polynomial.used for each in self.generators], axis=0)
        return bool((free & ~tested).any()) or any(each.fit.has_outliers for each in self.generators)


def _is_settled(verdict: Verdict) -> bool:
    """Whether no shorter polynomial is likely to replace it."""
    fit = verdict.fit
    is_short = verdict.polynomial.n_terms <= 3 and not fit.systematic and fit.n_inliers > 3 * ROWS_A_MONOMIAL
    return is_short or verdict.exact is not None or fit.thickness < ARITHMETIC


def _core(features: Floats, offsets: Floats, share: float) -> Mask:
    # Wild values all point the same way, and would hide each other.
    reach = offsets.max(axis=1)
    return least_leverage(features, share, reach <= outlier_distance(reach, 1, 6))
