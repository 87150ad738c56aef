"""Verdicts against each other. Of the polynomials that describe one hypersurface, at most one stands."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..algebra import monomials
from ..numerics.distance import quantile
from . import chance, series, terms
from .fit import Fit
from .noise import ARITHMETIC, SHARP
from .verdict import FEW_STRAYS, OVER_CHANCE, PARTIAL, Verdict, against_rivals

OVER_ANOTHER_POLYNOMIAL = 2.0
_FIRST_ORDER_ERROR = 0.2
"""An idle factor changes first-order distances, by up to this share near singular points."""
_SLIGHT = 0.2
"""Singular points alone can make this share of a residual systematic."""
_LEVEL = 0.1
"""A value that this share of the rows has is a level."""


def choose(verdicts: Iterable[Verdict]) -> tuple[list[Verdict], list[Verdict]]:
    """The relations, and the candidates."""
    groups: list[list[Verdict]] = []
    with np.errstate(all="ignore"):
        ordered = sorted(dict.fromkeys(verdicts), key=lambda each: (bool(each.doubt), each.cost))
        for verdict in ordered:
            if group := next((each for each in groups if same_shape(each[0], verdict)), None):
                group.append(verdict)
            else:
                groups.append([verdict])
        best = [_winner(group, ordered) for group in groups]
        whole = [each.fit for each in best if not each.doubt]
        best = [each if each.doubt else _among(each, whole) for each in best]
        simpler: list[Verdict] = []
        for place in sorted(
            range(len(best)), key=lambda place: (best[place].fit.systematic > _SLIGHT, best[place].model_cost)
        ):
            if simpler and not best[place].doubt and (doubt := _follows(best[place], simpler)):
                best[place] = replace(best[place], doubt=doubt)
            simpler += [best[place]] * (not best[place].doubt)
    return [each for each in best if not each.doubt], [each for each in best if each.doubt]


def _winner(group: list[Verdict], everything: list[Verdict]) -> Verdict:
    """The best that no formula beats."""
    closest = min(group, key=lambda each: each.cost)
    left = sorted((each for each in group if not each.doubt), key=lambda each: each.model_cost)
    beaten = []
    while left:
        best = left[0]
        for other in left[1:]:
            best = other if _odds(other, best) > 0 else best
        left.remove(best)
        if not (
            judged := _beside(
                best, [*group, *(each for each in everything if _spans(each, best))]
            ).against_formulas
        ).doubt:
            rival = next((each for each in left if _fits_as_well(each, best)), None)
            return replace(best, doubt=f"{rival.polynomial} fits as well") if rival else judged
        beaten.append(judged)
    return beaten[0] if beaten else closest.against_formulas


def _odds(first: Verdict, second: Verdict) -> float:
    """For the first. The rows count as many as the closer fit leaves independent."""
    closer, further = sorted((first, second), key=lambda each: each.fit.row_cost)
    n_rows = closer.fit.n_uncorrelated if further.fit.thickness > ARITHMETIC else closer.fit.n_effective
    gain = further.fit.row_cost - closer.fit.row_cost
    if closer.fit.shape.degree > further.fit.shape.degree and not (
        further.fit.systematic or _are_nested(first, second)
    ):
        gain = max(gain - _FIRST_ORDER_ERROR, 0)
    return n_rows * gain * (1 if closer is first else -1) + second.model_cost - first.model_cost


def _spans(other: Verdict, verdict: Verdict) -> bool:
    """Whether it shows the noise of the verdict's columns. A sharp one may define a computed column."""
    return other.fit.thickness > ARITHMETIC and bool(other.fit.shape.used[verdict.fit.shape.used].all())


def _beside(verdict: Verdict, others: list[Verdict]) -> Verdict:
    """A polynomial that comes far closer to the rows shows that this one's residual is not noise."""
    fit, closest = verdict.fit, min(others, key=lambda each: each.cost)
    gain = fit.row_cost - closest.fit.row_cost
    share = 1 - max(np.exp(-gain), closest.fit.thickness / fit.thickness) ** 2
    is_shown = closest.cost < verdict.cost and closest.fit.wild <= fit.wild + FEW_STRAYS / 3
    if not is_shown or fit.thickness < ARITHMETIC or share <= max(fit.systematic, 0.75):
        return verdict
    judged = against_rivals(replace(fit, shown_systematic=float(share)))
    return judged or replace(verdict, doubt=f"{closest.polynomial} fits far better")


def _fits_as_well(other: Verdict, best: Verdict) -> bool:
    ours, theirs = best.fit.shape, other.fit.shape
    is_variant = _are_nested(best, other) and (
        ours.is_round == theirs.is_round
        or len(ours.exponents) == len(theirs.exponents)
        or best.fit.n_parameters < 3
    )
    return not is_variant and theirs.degree <= ours.degree and _odds(best, other) < OVER_ANOTHER_POLYNOMIAL


def _are_nested(first: Verdict, second: Verdict) -> bool:
    both = first.fit.shape.all_exponents, second.fit.shape.all_exponents
    return len(monomials.distinct(np.vstack(both))) == max(map(len, both))


def same_shape(first: Verdict, second: Verdict) -> bool:
    """Whether their normals agree, within the wobble of an approximation."""
    if (first.fit.shape.used | second.fit.shape.used).sum() == 2:
        return True
    cosines = np.einsum("ij,ij->i", first.normals, second.normals)
    if cosines @ cosines < len(cosines) / 4:
        return False
    sines = np.sqrt(1 - np.square(cosines).clip(max=1))
    share = 1 - max(first.fit.wild, second.fit.wild)
    wobble = np.clip(30 * max(first.fit.thickness, second.fit.thickness), 1e-4, 0.3)
    return bool(quantile(np.nan_to_num(sines), 0.85 * share) <= wobble)


def _among(verdict: Verdict, relations: list[Fit]) -> Verdict:
    """What the other relations show about its columns."""
    fit, others = verdict.fit, [each for each in relations if each is not verdict.fit]
    holding = [each.shape.used[fit.shape.used].all() for each in others if each.wild < fit.wild / 3]
    if fit.wild > FEW_STRAYS and any(holding):
        return replace(verdict, doubt=PARTIAL)
    # A column may be computed from noisy ones. Then the noise is real, and the relation evident in it.
    clean = np.any([each.shape.used for each in others if each.thickness < SHARP], axis=0)
    is_unclean = fit.thickness > 1e3 * SHARP and not (fit.shape.used & ~clean).any()
    if is_unclean and (fit.systematic or series.odds_against(fit) < terms.structure_cost(fit)):
        return replace(
            verdict, doubt="other relations hold to the last digit in its columns, and it does not"
        )
    return verdict


def _follows(verdict: Verdict, simpler: list[Verdict]) -> str:
    """Why it says nothing beyond the simpler relations, if it does not."""
    fit, table = verdict.fit, verdict.fit.shape.table
    has_levels = table.commonest_shares[fit.shape.used].max() > _LEVEL
    is_weak = (
        not verdict.exact
        and fit.thickness > SHARP
        and (fit.systematic > _SLIGHT or series.odds_against(fit) < terms.structure_cost(fit) / 2)
    )
    if not (has_levels or is_weak):
        return ""
    normals = np.nan_to_num(verdict.normals)[:, :, None]
    known = np.nan_to_num(np.stack([each.normals for each in simpler], axis=2))
    wobble = max(each.fit.thickness * (1000 if each.fit.systematic else 30) for each in [verdict, *simpler])
    tolerance = np.clip(wobble, 1e-6, 0.2)
    across = np.linalg.norm(normals - known @ np.linalg.pinv(known, tolerance) @ normals, axis=1)
    if np.mean(across > tolerance) < _LEVEL:
        return "it is close to a combination of the other relations" * bool(is_weak)
    # Plain shuffles break the simpler relations too, and so credit it with their evidence.
    rows = chance.shuffled_onto([each.fit.polynomial for each in simpler], table)[:, fit.shape.used]
    exact_cost, needed = (
        verdict.exact.cost if verdict.exact else np.inf,
        terms.structure_cost(fit) + OVER_CHANCE,
    )
    is_chance = len(rows) > 50 and chance.odds_against_shuffles(fit, exact_cost, rows) < needed
    return "given the other relations, chance explains it" * is_chance
