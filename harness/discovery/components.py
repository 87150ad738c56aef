"""From patches to components, by letting the equations settle what clustering cannot.

Clustering breaks a curve where it is thinly sampled, and joins sheets that meet at a shallow angle. So a
patch that obeys earlier equations belongs to their component, and one whose equation factors is split.
"""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import KDTree

from ..algebra.factoring import factors
from ..arrays import Floats, Integers, Mask
from ..numerics.distance import signed_distances
from .equations import Equations, Solver
from .geometry import MIN_PATCH, Geometry, Patch

# Descent leaves points this far off a component where the Hessian degenerates.
_DEGENERATE_ERROR = 1e-4
_LEAST_SHARE = 0.01
MAX_ISOLATED = 200


@dataclass(frozen=True)
class Locus:
    """A part of a component on which the Hessian loses more rank."""

    rows: Integers
    corank: int
    dimension: int | None


@dataclass(eq=False)
class Component:
    patch: Patch
    equations: Equations
    seeds: Integers
    """The rows of every patch that was joined to it."""
    members: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    loci: list[Locus] = field(default_factory=list)

    @property
    def dimension(self) -> int:
        return self.equations.dimension


def find_components(geometry: Geometry, solver: Solver) -> tuple[list[Component], int]:
    """The components, by falling dimension, rising V and falling size, and how many points were left out.

    Only the `MAX_ISOLATED` isolated points of lowest V become components.
    """

    def solve(patch: Patch, known: Equations | None = None) -> Equations:
        points, resolution = geometry.points[patch.rows], geometry.resolution(patch)
        return solver.solve(points, patch.dimension, resolution, geometry.rng, known)

    components: list[Component] = []
    patches, pooled = geometry.patches(), set[int]()
    surplus = sorted((each for each in patches if each.dimension == 0), key=lambda each: each.level)[
        MAX_ISOLATED:
    ]
    omitted = set(surplus)
    pending: list[tuple[Patch, Equations | None]] = [
        (patch, None) for patch in patches if patch not in omitted
    ]
    while pending:
        patch, known = pending.pop(0)
        new = np.ones(len(patch.rows), bool)
        for peer in _peers(components, patch):
            new &= ~_obeys(geometry, peer, patch.rows)
        if new.mean() < 0.3 or (patch.dimension > 0 and new.sum() < MIN_PATCH <= len(new)):
            continue
        patch = replace(patch, rows=patch.rows[new])
        equations = solve(patch, known)
        if geometry.probe is None and patch.dimension > 0 and not equations.is_sharp and known is None:
            # Noise may hide a patch's true equation, and still leave that of all the patches together.
            alike = [each.rows for each in patches if each.dimension == patch.dimension]
            whole = replace(patch, rows=np.concatenate(alike))
            shared = solve(whole) if len(alike) > 1 and patch.dimension not in pooled else None
            pooled.add(patch.dimension)
            if shared and (shared.is_sharp or (shared.is_settled and not components)):
                patch, equations = whole, shared
            elif _stops_short(geometry, equations, alike):
                equations = replace(equations, polynomials=[], dimension=patch.dimension, cut_out=False)
        if (parts := _parts(equations)) is not None:
            pending[:0] = [(replace(patch, rows=patch.rows[part]), factor) for part, factor in parts]
        else:
            components.append(Component(patch, equations, patch.rows))
    components = _joined(geometry, components)
    _assign(geometry, components)
    for component in components:
        component.loci = _degenerate_loci(geometry, component)
    kept = [component for component in components if len(component.members)]
    return sorted(kept, key=lambda each: (-each.dimension, each.patch.level, -len(each.members))), len(
        omitted
    )


def _peers(components: list[Component], patch: Patch) -> list[Component]:
    """Those that the patch could lie in."""
    return [each for each in components if each.patch.level == patch.level and each.dimension > 0]


def _obeys(geometry: Geometry, component: Component, rows: Integers) -> Mask:
    if not component.equations.is_settled:
        return np.zeros(len(rows), bool)
    slack = 0.0 if geometry.probe is None else _DEGENERATE_ERROR
    return component.equations.holds_at(geometry.points[rows], slack)


def _parts(equations: Equations) -> list[tuple[Mask, Equations]] | None:
    """If an equation factors: the points nearest to each factor, and the equations that hold on them."""
    for polynomial in equations.polynomials:
        if len(pieces := factors(polynomial)) > 1:
            gaps = [abs(signed_distances(each, equations.points, equations.units)) for each in pieces]
            others = [each for each in equations.polynomials if each != polynomial]
            return [
                (part, replace(equations, polynomials=[piece, *others]))
                for index, piece in enumerate(pieces)
                if (part := np.argmin(gaps, axis=0) == index).sum() >= MIN_PATCH
            ]
    return None


def _stops_short(geometry: Geometry, equations: Equations, patches: list[Integers]) -> bool:
    """Whether the cloud runs on where the equations cease to hold, as it does past a local approximation."""
    if not equations.polynomials:
        return False
    obeyed = [equations.holds_at(geometry.points[rows]) for rows in patches]
    on = np.concatenate([rows[mask] for rows, mask in zip(patches, obeyed, strict=True)])
    beyond = [rows[~mask] for rows, mask in zip(patches, obeyed, strict=True) if mask.mean() < 0.85]
    tree, spacing = _tree_and_spacing(geometry.scaled[on])
    return any(tree.query(geometry.scaled[rows])[0].min() <= 2 * spacing for rows in beyond)


def _joined(geometry: Geometry, components: list[Component]) -> list[Component]:
    """Drop what lies inside another component. Without equations to tell them apart, join what touches."""
    kept: list[Component] = []
    for component in sorted(components, key=lambda each: (not each.equations.cut_out, -each.dimension)):
        hosts = _peers(kept, component.patch)
        if not any(_obeys(geometry, host, component.seeds).mean() > 0.9 for host in hosts):
            kept.append(component)
    joined: list[Component] = []
    for component in sorted(kept, key=lambda each: -len(each.seeds)):
        touched = [each for each in joined if _continues(geometry, component, each)]
        for other in [*touched[1:], component] if touched else []:
            touched[0].seeds = np.r_[touched[0].seeds, other.seeds]
        joined = [each for each in joined if each not in touched[1:]] + ([] if touched else [component])
    return joined


def _continues(geometry: Geometry, small: Component, large: Component) -> bool:
    if small.patch.level != large.patch.level or large.equations.is_settled:
        return False
    if small.equations.is_settled and small.dimension > 0:
        return False
    tree, spacing = _tree_and_spacing(geometry.scaled[large.seeds])
    near = tree.query(geometry.scaled[small.seeds])[0] <= 2 * spacing
    # A probed dimension is exact, so a surface does not swallow a curve that merely meets it.
    alike = geometry.probe is None or (small.dimension, small.patch.corank) == (
        large.dimension,
        large.patch.corank,
    )
    return bool(near.any() if alike else near.mean() > 0.9)


def _assign(geometry: Geometry, components: list[Component]) -> None:
    """Give each point to the first component whose equations it obeys, or else whose seeds surround it."""
    left = np.ones(len(geometry.points), bool)
    for component in sorted(components, key=lambda each: (not each.equations.is_settled, -each.dimension)):
        rows = np.flatnonzero(left & (geometry.levels == component.patch.level))
        if component.equations.is_settled:
            component.members = rows[_obeys(geometry, component, rows)]
        else:
            tree, spacing = _tree_and_spacing(geometry.scaled[component.seeds])
            near = tree.query(geometry.scaled[rows], distance_upper_bound=3 * spacing)[0] < np.inf
            component.members = rows[near]
        left[component.members] = False


def _tree_and_spacing(points: Floats) -> tuple[KDTree, float]:
    tree = KDTree(points)
    gaps = tree.query(points[:1000], [min(6, len(points))])[0]
    return tree, max(float(np.quantile(gaps, 0.95)), 1e-9)


def _degenerate_loci(geometry: Geometry, component: Component) -> list[Locus]:
    if geometry.probe is None or geometry.coranks is None or component.dimension == 0:
        return []
    rows = component.members[component.members < len(geometry.coranks)]
    loci = []
    for corank in np.unique(geometry.coranks[rows]).tolist():
        on_locus = rows[geometry.coranks[rows] == corank]
        if corank > (component.patch.corank or 0) and len(on_locus) >= max(
            _LEAST_SHARE * len(rows), MIN_PATCH
        ):
            dimension = geometry.probe.locus_dimension(geometry.scaled[on_locus], corank)
            # Otherwise these points are only near a locus, or near the threshold on the singular values.
            if dimension is not None and dimension < component.dimension:
                loci.append(Locus(on_locus, corank, dimension))
    return loci
