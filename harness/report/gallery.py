"""The polynomials of each problem: what was found, by whom, and which targets nobody hit."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf

from .identity import natural_order
from .study import Study

MAX_SHOWN = 40


@dataclass
class Relation:
    expression: str
    exact: bool
    targets: str
    residual: float = inf
    methods: dict[str, None] = field(default_factory=dict)


@dataclass(frozen=True)
class Shelf:
    problem: str
    relations: list[Relation]
    n_more: int


def gallery(studies: Iterable[Study]) -> list[Shelf]:
    """Inexact polynomials differ in every run, so the most accurate stands for all that have its shape."""
    found: dict[str, dict[object, Relation]] = defaultdict(dict)
    missed: dict[str, dict[tuple[str, str], bool]] = defaultdict(dict)
    for study in studies:
        for (dataset, method), samples in study.cells.items():
            for record in {id(sample.item.record): sample.item.record for sample in samples}.values():
                hit = set()
                problem = dataset.problem + " (format=1)" * dataset.outdated
                for entry in record.get("polynomials", ()):
                    expression, exact, targets = entry["expression"], entry["exact"], entry.get("targets", [])
                    hit.update(targets)
                    key = expression if exact else (re.sub(r"\d+\.\d+(e.\d+)?\*?", "", expression), *targets)
                    relation = found[problem].setdefault(key, Relation(expression, exact, ""))
                    relation.targets = relation.targets or ", ".join(targets)
                    relation.methods[method.label] = None
                    if entry["residual"] < relation.residual:
                        relation.expression, relation.residual = expression, entry["residual"]
                for target in record.get("targets", {}).items():
                    missed[problem][target] = missed[problem].get(target, True) and target[0] not in hit

    shelves = []
    for problem in sorted({*found, *missed}, key=natural_order):
        relations = [*found[problem].values()]
        relations += [Relation(text, True, name) for (name, text), never in missed[problem].items() if never]
        relations.sort(
            key=lambda r: (not r.targets, not r.exact, natural_order(r.targets), len(r.expression))
        )
        shelves.append(Shelf(problem, relations[:MAX_SHOWN], max(0, len(relations) - MAX_SHOWN)))
    return shelves
