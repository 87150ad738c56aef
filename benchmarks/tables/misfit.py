"""Lack of fit: squared first-order distances from the clean rows to a polynomial, in noise variances."""

from functools import cache
from itertools import combinations_with_replacement

import numpy as np

from .draws import Floats

# The first-order variance vanishes at singular points and where the noise runs along the curve,
# so no row may weigh more than four median rows.
MIN_VARIANCE_SHARE = 0.25
ROUND_OFF = 1e-13
REWEIGHTINGS = 4


@cache
def exponents_up_to(n_columns: int, degree: int) -> np.ndarray:
    """One monomial a row, by rising degree: 1, then the columns in order, and so on."""
    factors = (c for k in range(degree + 1) for c in combinations_with_replacement(range(n_columns), k))
    return np.array([[each.count(column) for column in range(n_columns)] for each in factors])


def monomials(points: Floats, exponents: np.ndarray) -> Floats:
    powers = points[:, :, None] ** np.arange(exponents.max() + 1)
    return np.prod([powers[:, column, each] for column, each in enumerate(exponents.T)], axis=0)


def sensitivities(points: Floats, sigma: Floats, exponents: np.ndarray) -> Floats:
    """By column, row and monomial: how far one standard error of that entry moves the monomial."""
    lowered = np.maximum(exponents - np.eye(points.shape[1], dtype=int)[:, None], 0)
    return np.array([monomials(points, e) * exponents[:, j] * sigma[:, [j]] for j, e in enumerate(lowered)])


def variances(sensitivity: Floats, coefficients: Floats) -> Floats:
    variance = ((sensitivity @ coefficients) ** 2).sum(axis=0)
    return np.maximum(variance, MIN_VARIANCE_SHARE * np.median(variance)) + ROUND_OFF**2


def best_fit(points: Floats, sigma: Floats, exponents: np.ndarray) -> tuple[float, Floats]:
    """The least misfit with these monomials of the standardised columns, and its coefficients.

    Taubin's fit, reweighted. The first monomial must be the constant.
    """
    spread = points.std(axis=0)
    points = (points - points.mean(axis=0)) / spread
    terms, sensitivity = monomials(points, exponents), sensitivities(points, sigma / spread, exponents)
    weights, fits = np.ones(len(points)), []
    for _ in range(REWEIGHTINGS):
        mean = np.average(terms[:, 1:], axis=0, weights=weights**2)
        noise = (sensitivity[:, :, 1:] * weights[:, None]).reshape(-1, len(mean))
        whiten = np.linalg.pinv(np.linalg.qr(noise, mode="r"), rcond=1e-15)
        design = np.linalg.qr((terms[:, 1:] - mean) * weights[:, None], mode="r")
        slopes = whiten @ np.linalg.svd(design @ whiten)[2][-1]
        coefficients = np.r_[-mean @ slopes, slopes] / np.linalg.norm(slopes)
        weights = variances(sensitivity, coefficients) ** -0.5
        fits.append((float(np.sum((terms @ coefficients * weights) ** 2)), coefficients))
    return min(fits, key=lambda fit: fit[0])
