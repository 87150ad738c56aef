"""Under noise, an approximation can fit as well as the relation. These choose between such answers."""

from collections.abc import Sequence

from harness.algebra.polynomial import Polynomial
from harness.numerics.distance import jacobian_rank
from harness.vanishing.evidence import Evidence

# Normals this close count as parallel, since an approximation's wobble about the true ones.
_WOBBLE = 0.25


def is_doubtful(relation: Polynomial, evidence: Evidence) -> bool:
    return not relation.exact and evidence.distance(relation) > 1e-6


def prefer_exact(
    relations: list[Polynomial], exact: list[Polynomial], evidence: Evidence
) -> list[Polynomial]:
    """Replace doubtful relations by shorter exact ones, of any degree, that cut out the same shape."""
    rivals = [each for each in exact if each not in relations]

    def is_replaced(relation: Polynomial) -> bool:
        return (
            is_doubtful(relation, evidence)
            and any(rival.n_terms < relation.n_terms for rival in rivals)
            and _rank([*exact, relation], evidence) == _rank(exact, evidence)
        )

    kept = [relation for relation in relations if not is_replaced(relation)]
    return relations if len(kept) == len(relations) else kept + rivals


def without_blurred(relations: list[Polynomial], evidence: Evidence) -> list[Polynomial]:
    """Drop what is far thicker than other relations in the same directions, since noise cannot explain it."""
    if all(relation.exact for relation in relations):
        return relations
    distances = {relation: evidence.distance(relation) for relation in relations}

    def is_blurred(relation: Polynomial) -> bool:
        sharp = [other for other in relations if 100 * distances[other] < distances[relation]]
        is_suspect = bool(sharp) and is_doubtful(relation, evidence)
        return is_suspect and _rank([*sharp, relation], evidence) == _rank(sharp, evidence)

    return [relation for relation in relations if not is_blurred(relation)]


def one_per_hypersurface(relations: list[Polynomial], evidence: Evidence) -> list[Polynomial]:
    """A hypersurface has one generator, so doubtful relations beside the simplest are approximations."""
    if len(relations) < 2 or (len(evidence.units) > 2 and _rank(relations, evidence) > 1):
        return relations
    sound = [relation for relation in relations if not is_doubtful(relation, evidence)]
    return sound or [min(relations, key=lambda relation: (relation.degree, relation.n_terms))]


def _rank(relations: Sequence[Polynomial], evidence: Evidence) -> int:
    return jacobian_rank(relations, evidence.points, evidence.units, _WOBBLE)
