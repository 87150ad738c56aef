"""Every kind of table by name, and how a name and a seed give one table."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from numpy.random import PCG64

from . import applied_1, applied_2, applied_3, familiar, familiar_lawless, unseen
from .draws import Rng
from .table import Ambiguous, Table

MAX_ATTEMPTS = 200


class Kind(NamedTuple):
    generate: Callable[[Rng], Table]
    set: str
    lawless: bool


KINDS = {
    generate.__name__: Kind(generate, name, lawless)
    for name, lawless, generators in [
        ("familiar", False, familiar.WITH_A_LAW),
        ("familiar", True, familiar_lawless.LAWLESS),
        *(("familiar", False, each.WITH_A_LAW) for each in (applied_1, applied_2, applied_3)),
        *(("familiar", True, each.LAWLESS) for each in (applied_1, applied_2, applied_3)),
        ("unseen", False, unseen.WITH_A_LAW),
        ("unseen", True, unseen.LAWLESS),
    ]
    for generate in generators
}


def draw(kind: str, seed: int) -> Table:
    """The stream is seeded by the kind's own name, so adding a kind changes no other table."""
    rng = Rng(PCG64([zlib.crc32(kind.encode()), seed]))
    for _ in range(MAX_ATTEMPTS):
        with suppress(Ambiguous):
            return KINDS[kind].generate(rng)
    raise RuntimeError(f"every table of the kind {kind} is ambiguous")
