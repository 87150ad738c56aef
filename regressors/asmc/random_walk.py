"""The paper's kernel: shift a coefficient, or multiply or divide a monomial by a variable.

The loss is L(z) = sum_i z(x_i)^2 + lambda / sum_m |c_m| (eq. 3.20). Its data term is c'Gc, with G the Gram
matrix of the monomials, so a move costs the same whatever the number of points.
"""

import numpy as np
from numba import njit

from harness.algebra import monomials
from harness.arrays import Floats, Integers

from .engine import Kernel, Particles

Slots = tuple[int, ...]


def draw(
    rng: np.random.Generator, gram: Floats, strength: float, n_particles: int, n_terms: int
) -> Particles:
    """Distinct monomials at random, with coefficients uniform in [-2, 2]. `strength` is lambda."""
    terms = np.empty((n_particles, n_terms), np.int64)
    for slot in range(n_terms):
        terms[:, slot] = rng.integers(len(gram) - slot, size=n_particles)
        for taken in np.sort(terms[:, :slot], axis=1).T:
            terms[:, slot] += terms[:, slot] >= taken
    coefficients = rng.uniform(-2, 2, terms.shape)
    return Particles(terms, coefficients, _losses(terms, coefficients, gram, strength, (0,) * n_terms))


def build_kernel(
    rng: np.random.Generator,
    gram: Floats,
    strength: float,
    n_particles: int,
    basis: Integers,
    p_shift: float,
    p_multiply: float,
    sigma: float,
) -> Kernel:
    """Metropolis moves, whose proposal ratio is taken as 1. The rest of the probability divides."""
    links = np.stack([monomials.neighbours(basis, 1), monomials.neighbours(basis, -1)])
    moves = links, p_shift, p_multiply, sigma
    # Fresh normal and exponential numbers would cost a fifth of the run, so each epoch reads a random window.
    normals, exponentials = rng.standard_normal(32 * n_particles), rng.standard_exponential(32 * n_particles)

    def kernel(rng: np.random.Generator, particles: Particles, beta: float) -> tuple[Particles, float]:
        count, n_terms = particles.terms.shape
        # A tuple's length is known when compiling, so the loops over terms unroll.
        slots = (0,) * n_terms
        terms, coefficients = particles.terms.copy(), particles.coefficients.copy()
        uniforms = rng.random(count + 2)
        first, second = (int(share * (len(normals) - count)) for share in uniforms[count:].tolist())
        changed = _propose(terms, coefficients, *moves, uniforms, normals[first:], slots)
        loss = _losses(terms, coefficients, gram, strength, slots)
        n_accepted = _accept(terms, coefficients, loss, *particles, changed, beta, exponentials[second:])
        return Particles(terms, coefficients, loss), n_accepted / count

    return kernel


@njit(cache=True, fastmath=True, error_model="numpy")
def _losses(terms: Integers, coefficients: Floats, gram: Floats, strength: float, slots: Slots) -> Floats:
    loss = np.empty(len(terms))
    for row in range(len(terms)):
        misfit = size = 0.0
        for first in range(len(slots)):
            # Unsigned indices spare the test for negative ones.
            term, value = np.uint64(terms[row, first]), coefficients[row, first]
            cross = 0.0
            for second in range(len(slots)):
                if second < first:
                    cross += gram[term, np.uint64(terms[row, second])] * coefficients[row, second]
            misfit += value * (2 * cross + value * gram[term, term])
            size += abs(value)
        loss[row] = misfit + strength / size
    return loss


@njit(cache=True)
def _propose(
    terms: Integers,
    coefficients: Floats,
    links: Integers,
    p_shift: float,
    p_multiply: float,
    sigma: float,
    uniforms: Floats,
    normals: Floats,
    slots: Slots,
) -> Integers:
    """Change one term of each particle in place, and return which. A blocked move becomes a shift."""
    changed, linking = np.empty(len(terms), np.int64), np.empty(len(terms), np.uint64)
    count = 0
    for row in range(len(terms)):
        # One uniform number has digits enough to pick the term, the move and the variable.
        scaled = uniforms[row] * len(slots)
        changed[row] = int(scaled)
        uniforms[row] = scaled - changed[row]
        is_link = int(uniforms[row] >= p_shift)
        coefficients[row, np.uint64(changed[row])] += sigma * normals[row] * (1 - is_link)
        linking[np.uint64(count)] = row
        count += is_link

    free = np.empty(links.shape[2], np.int64)
    for row in linking[:count]:
        slot, direction = np.uint64(changed[row]), np.uint64(uniforms[row] >= p_shift + p_multiply)
        term, n_free = np.uint64(terms[row, slot]), 0
        for index in range(links.shape[2]):
            link = free[np.uint64(n_free)] = links[direction, term, index]
            is_free = link >= 0
            for other in range(len(slots)):
                is_free &= terms[row, other] != link
            n_free += is_free
        if n_free:
            digits = int(uniforms[row] * 2.0**40) & 0xFFFF
            terms[row, slot] = free[np.uint64(digits * n_free >> 16)]
        else:
            coefficients[row, slot] += sigma * normals[row]
    return changed


@njit(cache=True)
def _accept(
    terms: Integers,
    coefficients: Floats,
    loss: Floats,
    old_terms: Integers,
    old_coefficients: Floats,
    old_loss: Floats,
    changed: Integers,
    beta: float,
    thresholds: Floats,
) -> int:
    """Undo the rejected moves, and count the others."""
    # Listing them first avoids a branch that no processor could predict.
    rejected, count = np.empty(len(terms), np.int64), 0
    for row in range(len(terms)):
        rejected[count] = row
        count += not beta * (loss[row] - old_loss[row]) < thresholds[row]
    for row in rejected[:count]:
        slot = changed[row]
        terms[row, slot], coefficients[row, slot] = old_terms[row, slot], old_coefficients[row, slot]
        loss[row] = old_loss[row]
    return len(terms) - count
