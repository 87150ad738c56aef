"""From the ends of the descents to classes of vacua, of which nothing is believed before it is refined.

A point that nothing explains yet is refined, and moved to a generic place on its family. That family is then
walked and given equations, which explain other points. An isolated point explains its copies.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers, Mask
from ..potentials.cloud import CriticalCloud, Survey
from ..potentials.descent import MAX_RECORDED
from ..potentials.families import generic_point, walk
from ..potentials.local import coincident
from ..potentials.masses import Spectrometer
from ..potentials.probing import Probe
from ..potentials.refinement import Critical, Refiner
from .components import tree_and_spacing
from .equations import Equations, Solver
from .geometry import MIN_PATCH
from .vacua import Locus, Vacuum, are_copies, checked, columns_at

_MAX_HESSIANS = 30_000
# In half-widths: how far off descent leaves a point that is plain, near a degenerate family, or degenerate.
_PLAIN_ERROR, _FAMILY_ERROR, _DEGENERATE_ERROR = 1e-6, 1e-4, 3e-3
# What double precision cannot confirm is taken for a copy once this many like it have been refined.
_CONFIRMATIONS = 3
# Points of one sort are refined until 12 to 64 in a row bring nothing new: as many as these operations allow.
_PATIENCE = 400_000
# A degenerate point of a large model takes seconds, so CPU time without news ends a sort too.
_PATIENT_SECONDS = 5.0
_NEW_CLASS, _NEW_COPY, _NOTHING_NEW = 0.0, 0.25, 1.0
_LEAST_LOCUS = 0.01


class Census:
    def __init__(
        self, cloud: CriticalCloud, survey: Survey, solver: Solver, rng: np.random.Generator
    ) -> None:
        self._space, self._survey, self._solver, self._rng = cloud.space, survey, solver, rng
        self._level, self._landscape = cloud.level, cloud.landscape
        self.fields = cloud.landscape.to_fields(survey.points)
        self._probe = Probe(cloud.space, self.fields, rng)
        self.refiner, self.spectrometer = Refiner(cloud.space, rng), Spectrometer(cloud.space)
        self.coranks = np.zeros(0, np.int64)
        """In double precision, of the first points."""
        self.refuted = np.zeros(len(self.fields), bool)
        self._open = np.ones(len(self.fields), bool)
        self._vacua: list[Vacuum] = []

    @np.errstate(all="ignore")
    def classes(self) -> list[Vacuum]:
        """By falling dimension, rising V and falling size."""
        patience = np.clip(_PATIENCE / self.refiner.n_operations, 12, 64)
        misses: defaultdict[tuple[int, ...], float] = defaultdict(float)
        for sort, rows in self._sorts():
            for row in rows:
                if self._open[row] and misses[sort] < 1:
                    began, news = time.thread_time(), self._examine(row)
                    waste = max(news / patience, (time.thread_time() - began) / _PATIENT_SECONDS)
                    misses[sort] = 0 if news == _NEW_CLASS else misses[sort] + waste
        classes: list[Vacuum] = []
        for vacuum in sorted(self._vacua, key=lambda each: (-each.dimension, not each.supersymmetric)):
            larger = [each for each in self._vacua if each.dimension > vacuum.dimension]
            host = self._host(vacuum.point, larger) if vacuum.point.corank > vacuum.dimension else None
            if host:
                host = next((each for each in classes if host in (each, *each.copies)), None)
            elif vacuum.dimension and (
                host := next((each for each in classes if self._alike(each, vacuum)), None)
            ):
                host.copies.append(vacuum)
            if host:
                host.members = np.union1d(host.members, vacuum.members)
            else:
                classes.append(vacuum)
                vacuum.loci = self._loci(vacuum)
        return sorted(classes, key=lambda each: (-each.dimension, each.value, -len(each.members)))

    def _sorts(self) -> Iterator[tuple[tuple[int, ...], Integers]]:
        """Rows alike in V and corank. Generic ones come first: special ones may lie on their families."""
        for first in range(0, len(self.fields), _MAX_HESSIANS):
            rows = first + np.flatnonzero(self._open[first : first + _MAX_HESSIANS])
            if not len(rows):
                continue
            stiffness = self._probe.stiffness(self.fields[rows])
            coranks, rough = (stiffness <= 1).sum(axis=1), self._survey.rough[rows]
            self.coranks = self.coranks if first else coranks
            outside = np.maximum(self._space.extent(self.fields[rows]), coranks > 0)
            breaking = self.spectrometer.breaking(self.fields[rows]) > 1e-12 * (
                1 + abs(self._survey.values[rows])
            )
            light = np.where(stiffness > 1, stiffness, np.inf).min(axis=1) < 100
            keys = np.column_stack([rough, coranks * ~rough, self._survey.levels[rows]])
            # Central and well conditioned points first. The rest stay in their random order.
            order = np.lexsort((outside * ~rough, light & ~rough, *keys.T[::-1]))
            for sort in np.split(order, 1 + np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1))):
                # A supersymmetric copy should stand for its class, but must not crowd out all others.
                ahead = sort[~breaking[sort]][: _CONFIRMATIONS if coranks[sort[0]] else None]
                yield tuple(keys[sort[0]]), rows[np.r_[ahead, sort]]

    def _examine(self, row: int) -> float:
        self._open[row], start = False, self.fields[row]
        point = self.refiner.refine(start.tolist())
        vacuum, news = self._identify(point) if point and self._is_wanted(point) else (None, _NOTHING_NEW)
        if vacuum is None:
            same = np.flatnonzero(self._open)
            same = same[abs((self.fields[same] - start) / self._space.half_widths).max(axis=1) < _PLAIN_ERROR]
            self.refuted[[row, *same]], self._open[same] = True, False
        else:
            self._claim(vacuum, np.array([row]))
        return news

    def _is_wanted(self, point: Critical) -> bool:
        level = self._level
        return level is None or not abs(point.value - level) > 1e-4 * abs(level)

    def _identify(self, point: Critical) -> tuple[Vacuum | None, float]:
        if point.corank and (host := self._host(point, self._vacua)):
            return host, _NOTHING_NEW
        isolated = self._isolated(point)
        for known in self._vacua:
            if not known.dimension and self._alike(known, isolated):
                if isolated.supersymmetric and not known.supersymmetric:
                    known.point, known.equations, known.supersymmetric = point, isolated.equations, True
                    known.certified = self.refiner.is_isolated(point)
                is_new = self._add_copies(known, point.at[None])
                known.n_refined += is_new
                self._absorb_points(known, point)
                return known, _NEW_COPY if is_new else _NOTHING_NEW
        isolated.certified = self.refiner.is_isolated(point)
        generic, dimension = (point, 0) if isolated.certified else generic_point(self.refiner, point)
        if dimension:
            host = self._host(generic, self._vacua)
            return (host, _NOTHING_NEW) if host else self._family(generic, dimension)
        self._vacua.append(isolated)
        self._absorb_points(isolated, point)
        return isolated, _NEW_CLASS

    def _isolated(self, point: Critical) -> Vacuum:
        columns = self._landscape.to_columns(point.at[None])
        equations = self._solver.solve(columns, 0, np.zeros(columns.shape[1]), self._rng)
        return self._vacuum(point, equations, point.at[None], not self._probe.coranks(point.at[None])[0])

    def _vacuum(self, point: Critical, equations: Equations, samples: Floats, plain: bool) -> Vacuum:
        facts = self.spectrometer.refined_masses(point), self.spectrometer.is_supersymmetric(point)
        equations = checked(equations, columns_at(self._landscape, point))
        return Vacuum(equations, np.zeros(0, np.int64), point, samples, *facts, plain=plain)

    def _absorb_points(self, vacuum: Vacuum, point: Critical) -> None:
        rows, radius = self._rows_at(point), _DEGENERATE_ERROR if point.corank else _PLAIN_ERROR
        embedded = self._space.embedded(self.fields[rows])
        near = np.linalg.norm(embedded - self._space.embedded(point.at[None]), axis=1) < radius
        self._claim(vacuum, rows[near])
        far = ~near & ~(self._survey.rough[rows] & (point.corank == 0))
        if not far.any() or not (vacuum.plain or (point.corank and vacuum.n_refined >= _CONFIRMATIONS)):
            return
        rows = rows[far]
        heads, groups = np.unique(coincident(embedded[far], radius), return_inverse=True)
        others = self.fields[rows[heads]]
        gaps = abs(self.spectrometer.masses(others) - vacuum.masses)
        alike = gaps.max(axis=1) <= radius * max(abs(vacuum.masses).max(), point.scale * bool(point.corank))
        if vacuum.plain:
            # Copies agree in V far beyond double precision. If the first few do, the others will.
            for chosen in (np.flatnonzero(alike)[:32], np.flatnonzero(alike)):
                values = (self.refiner.value_at(each) for each in others[chosen])
                alike[chosen] = [not abs(value - point.value) > 1e-20 * point.scale for value in values]
                if alike[chosen].all():
                    break
        self._add_copies(vacuum, others[alike])
        self._claim(vacuum, rows[alike[groups]])

    def _add_copies(self, vacuum: Vacuum, points: Floats) -> bool:
        radius = _DEGENERATE_ERROR if vacuum.point.corank else _PLAIN_ERROR
        new = KDTree(self._space.embedded(vacuum.samples)).query(self._space.embedded(points))[0] > radius
        vacuum.samples = np.vstack([vacuum.samples, points[new]])
        return bool(new.any())

    def _family(self, seed: Critical, dimension: int) -> tuple[Vacuum | None, float]:
        # Without full equations, families of one V and dimension cannot be told apart, and count as one.
        vague = [
            each
            for each in self._vacua
            if (each.dimension, each.point.corank) == (dimension, seed.corank)
            and not each.equations.is_settled
            and each.point.has_value_of(seed)
            and self._obeys(each, seed.at[None], _PLAIN_ERROR)[0]
        ]
        if vague and vague[0].n_refined >= _CONFIRMATIONS:
            return vague[0], _NOTHING_NEW
        samples, plain = walk(self.refiner, seed, dimension)
        if len(samples) < MIN_PATCH or (point := self._witness(seed, samples, dimension)) is None:
            return None, _NOTHING_NEW
        columns, resolution = self._landscape.to_columns(samples), 1e-9 * point.units
        equations = self._solver.solve(columns, dimension, resolution, self._rng)
        while parts := equations.parts():
            # A walker has turned off at a crossing.
            part, factor = max(parts, key=lambda each: each[0].sum())
            samples, columns = samples[part], columns[part]
            equations = self._solver.solve(columns, dimension, resolution, self._rng, factor)
        if equations.dimension != dimension:
            equations = replace(equations, polynomials=[], dimension=dimension, cut_out=False)
        if vague and not equations.is_settled:
            vacuum, news = vague[0], _NOTHING_NEW
            vacuum.samples, vacuum.n_refined = np.vstack([vacuum.samples, samples]), vacuum.n_refined + 1
        else:
            vacuum = self._vacuum(point, equations, samples, plain)
            news = _NOTHING_NEW if any(self._alike(each, vacuum) for each in self._vacua) else _NEW_CLASS
            self._vacua.append(vacuum)
        self._absorb_family(vacuum)
        return vacuum, news

    def _witness(self, seed: Critical, samples: Floats, dimension: int) -> Critical | None:
        """A refined point inside the family, if its far ends survive too. Those of a plateau do not."""
        centred = (samples - samples.mean(axis=0)) / seed.units
        order = np.argsort(centred @ np.linalg.svd(centred, full_matrices=False)[2][0])
        for sample in samples[order[[0, -1, 3 * len(order) // 4]]]:
            point = self.refiner.refine(sample.tolist())
            if not (
                point and point.has_value_of(seed) and abs((point.at - sample) / point.units).max() < 1e-3
            ):
                return None
        return point if point and point.corank >= dimension else None

    def _absorb_family(self, vacuum: Vacuum) -> None:
        rows = self._rows_at(vacuum.point)
        on = self._obeys(vacuum, self.fields[rows], _FAMILY_ERROR)
        if not vacuum.equations.is_settled and on.any():
            tree, spacing = tree_and_spacing(self._space.embedded(vacuum.samples))
            near = tree.query(self._space.embedded(self.fields[rows]))[0] <= 2 * spacing
            excess = self._probe.coranks(self.fields[rows]) - self._probe.coranks(vacuum.point.at[None])
            on &= (near & (excess >= 0)) | ((excess == 0) & (vacuum.n_refined >= _CONFIRMATIONS))
        self._claim(vacuum, rows[on])

    def _host(self, point: Critical, vacua: list[Vacuum]) -> Vacuum | None:
        peers = (
            each
            for each in vacua
            if each.dimension and each.equations.is_settled and each.point.has_value_of(point)
        )
        return next((each for each in peers if self._obeys(each, point.at[None], _PLAIN_ERROR)[0]), None)

    def _obeys(self, vacuum: Vacuum, points: Floats, slack: float) -> Mask:
        """Periodic fields are first moved beside each of the nearest points of the family."""
        images = [points]
        if self._space.periodic.any() and len(points):
            tree = KDTree(self._space.embedded(vacuum.samples))
            nearest = tree.query(self._space.embedded(points), 8)[1]
            images += [self._space.beside(points, vacuum.samples[rows]) for rows in nearest.T]
        return np.any(
            [vacuum.equations.holds_at(self._landscape.to_columns(each), slack) for each in images], axis=0
        )

    def _alike(self, first: Vacuum, second: Vacuum) -> bool:
        return are_copies(first, second, self._space, self.spectrometer)

    def _rows_at(self, point: Critical) -> Integers:
        value = float(point.value)
        return np.flatnonzero(
            self._open & (abs(self._survey.values - value) <= 1e-8 * abs(value) + 1e-10 * point.scale)
        )

    def _claim(self, vacuum: Vacuum, rows: Integers) -> None:
        vacuum.members, self._open[rows] = np.r_[vacuum.members, rows], False

    def _loci(self, vacuum: Vacuum) -> list[Locus]:
        if not (vacuum.dimension and vacuum.plain) or len(self._space.box) > MAX_RECORDED:
            return []
        rows, loci = np.sort(vacuum.members[vacuum.members < len(self.coranks)]), []
        for corank in np.unique(self.coranks[rows]).tolist():
            on_locus = rows[self.coranks[rows] == corank]
            if corank > vacuum.point.corank and len(on_locus) >= max(_LEAST_LOCUS * len(rows), MIN_PATCH):
                dimension = self._probe.locus_dimension(self.fields[on_locus], corank)
                # Otherwise these points are only near a locus, or near the threshold on the singular values.
                if dimension is not None and dimension < vacuum.dimension:
                    loci.append(Locus(on_locus, corank, dimension))
        return loci


def unseen_classes(classes: list[Vacuum]) -> float:
    """Chao's estimate, from the classes that were reached once or twice."""
    once, twice = (sum(len(each.members) == n for each in classes) for n in (1, 2))
    return once * (once - 1) / (2 * (twice + 1))
