"""The exact form of a fitted polynomial."""

import numpy as np

from ..algebra.constants import simplest_surd, whole_multiple
from ..algebra.polynomial import Polynomial
from ..numerics.fitting import Fit


def exact_form(fit: Fit) -> Polynomial | None:
    """The same polynomial with exact coefficients, if there is one that fits as well."""
    coefficients, uncertainty = fit.polynomial.coefficients, fit.uncertainty()
    relative = uncertainty / coefficients[:, None]
    best_known = np.argsort(np.linalg.norm(relative, axis=1), kind="stable")
    for pivot in best_known[:6]:
        errors = np.linalg.norm(relative - relative[pivot], axis=1) + 1e-14
        surds = []
        for ratio, error in zip((coefficients / coefficients[pivot]).tolist(), errors.tolist(), strict=True):
            if (surd := simplest_surd(ratio, error)) is None:
                break
            surds.append(surd)
        else:
            if fit.fits_as_well(fit.pencil.distance(np.array(surds, dtype=float))):
                return fit.polynomial.with_coefficients(whole_multiple(surds))
    return None
