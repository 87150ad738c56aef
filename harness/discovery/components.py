"""From patches to components, by letting the equations settle what clustering cannot.

Clustering breaks a curve where it is thinly sampled, and joins sheets that meet at a shallow angle. So a
patch that obeys earlier equations belongs to their component, and one whose equation factors is split.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import KDTree

from ..arrays import Floats, Integers, Mask
from .equations import Equations, Solver
from .geometry import MIN_PATCH, Geometry, Patch


@dataclass(eq=False)
class Component:
    equations: Equations
    members: Integers
    """Its rows. Until all are assigned, those of every patch that was joined to it."""

    @property
    def dimension(self) -> int:
        return self.equations.dimension


def find_components(geometry: Geometry, solver: Solver) -> list[Component]:
    """By falling dimension and size."""

    def solve(patch: Patch, known: Equations | None = None) -> Equations:
        points = geometry.points[patch.rows]
        return solver.solve(points, patch.dimension, np.zeros(points.shape[1]), geometry.rng, known)

    components: list[Component] = []
    patches, pooled = geometry.patches(), set[int]()
    pending: list[tuple[Patch, Equations | None]] = [(patch, None) for patch in patches]
    while pending:
        patch, known = pending.pop(0)
        new = np.ones(len(patch.rows), bool)
        for peer in _families(components):
            new &= ~_obeys(geometry, peer, patch.rows)
        if new.mean() < 0.3 or (patch.dimension > 0 and new.sum() < MIN_PATCH <= len(new)):
            continue
        patch = replace(patch, rows=patch.rows[new])
        equations = solve(patch, known)
        if patch.dimension > 0 and not equations.is_sharp and known is None:
            # Noise may hide a patch's true equation, and still leave that of all the patches together.
            alike = [each.rows for each in patches if each.dimension == patch.dimension]
            whole = replace(patch, rows=np.concatenate(alike))
            shared = solve(whole) if len(alike) > 1 and patch.dimension not in pooled else None
            pooled.add(patch.dimension)
            if shared and (shared.is_sharp or (shared.is_settled and not components)):
                patch, equations = whole, shared
            elif _stops_short(geometry, equations, alike):
                equations = replace(equations, polynomials=[], dimension=patch.dimension, cut_out=False)
        if (parts := equations.parts()) is not None:
            pending[:0] = [(replace(patch, rows=patch.rows[part]), factor) for part, factor in parts]
        else:
            components.append(Component(equations, patch.rows))
    components = _joined(geometry, components)
    _assign(geometry, components)
    kept = [component for component in components if len(component.members)]
    return sorted(kept, key=lambda each: (-each.dimension, -len(each.members)))


def _families(components: list[Component]) -> list[Component]:
    return [each for each in components if each.dimension > 0]


def _obeys(geometry: Geometry, component: Component, rows: Integers) -> Mask:
    if not component.equations.is_settled:
        return np.zeros(len(rows), bool)
    return component.equations.holds_at(geometry.points[rows])


def _stops_short(geometry: Geometry, equations: Equations, patches: list[Integers]) -> bool:
    """Whether the cloud runs on where the equations cease to hold, as it does past a local approximation."""
    if not equations.polynomials:
        return False
    obeyed = [equations.holds_at(geometry.points[rows]) for rows in patches]
    on = np.concatenate([rows[mask] for rows, mask in zip(patches, obeyed, strict=True)])
    beyond = [rows[~mask] for rows, mask in zip(patches, obeyed, strict=True) if mask.mean() < 0.85]
    tree, spacing = tree_and_spacing(geometry.scaled[on])
    return any(tree.query(geometry.scaled[rows])[0].min() <= 2 * spacing for rows in beyond)


def _joined(geometry: Geometry, components: list[Component]) -> list[Component]:
    """Drop what lies inside another component. Without equations to tell them apart, join what touches."""
    kept: list[Component] = []
    for component in sorted(components, key=lambda each: (not each.equations.cut_out, -each.dimension)):
        hosts = _families(kept)
        if not any(_obeys(geometry, host, component.members).mean() > 0.9 for host in hosts):
            kept.append(component)
    joined: list[Component] = []
    for component in sorted(kept, key=lambda each: -len(each.members)):
        touched = [each for each in joined if _continues(geometry, component, each)]
        for other in [*touched[1:], component] if touched else []:
            touched[0].members = np.r_[touched[0].members, other.members]
        joined = [each for each in joined if each not in touched[1:]] + ([] if touched else [component])
    return joined


def _continues(geometry: Geometry, small: Component, large: Component) -> bool:
    if large.equations.is_settled:
        return False
    if small.equations.is_settled and small.dimension > 0:
        return False
    tree, spacing = tree_and_spacing(geometry.scaled[large.members])
    return bool((tree.query(geometry.scaled[small.members])[0] <= 2 * spacing).any())


def _assign(geometry: Geometry, components: list[Component]) -> None:
    """Give each point to the first component whose equations it obeys, or else whose seeds surround it."""
    left = np.ones(len(geometry.points), bool)
    for component in sorted(components, key=lambda each: (not each.equations.is_settled, -each.dimension)):
        rows = np.flatnonzero(left)
        if component.equations.is_settled:
            component.members = rows[_obeys(geometry, component, rows)]
        else:
            tree, spacing = tree_and_spacing(geometry.scaled[component.members])
            near = tree.query(geometry.scaled[rows], distance_upper_bound=3 * spacing)[0] < np.inf
            component.members = rows[near]
        left[component.members] = False


def tree_and_spacing(points: Floats) -> tuple[KDTree, float]:
    tree = KDTree(points)
    gaps = tree.query(points[:1000], [min(6, len(points))])[0]
    return tree, max(float(np.quantile(gaps, 0.95)), 1e-9)
