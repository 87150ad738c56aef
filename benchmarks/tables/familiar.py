"""Kinds of table with a polynomial law, on which the statistical model is developed."""

from dataclasses import replace
from itertools import product

import numpy as np
import sympy
from scipy.integrate import odeint

from .draws import (
    Floats,
    Rng,
    angles,
    constant,
    directions,
    log_uniform,
    named,
    pick,
    settings,
    signed,
    size,
    unit,
)
from .table import Ambiguous, Columns, Table, errors, law, measure, repeated, significant, with_outliers

Shape = tuple[Columns, sympy.Expr]


def _line(rng: Rng, n: int) -> Shape:
    a, b, start = signed(rng, 0.3, 5) * unit(rng), signed(rng, 0.5, 10), pick(rng, [0, 0, -5, 20])
    x = settings(rng, n, start, start + pick(rng, [2, 10, 50]))
    return {"x": x, "y": a * x + b}, law("y = a*x + b", a=a, b=b)


def _ellipse(t: Floats, p: float, q: float, a: float, b: float, shear: float = 0) -> Shape:
    columns = {"x": p + a * np.cos(t), "y": q + b * np.sin(t) + shear * a * np.cos(t)}
    return columns, law("((x-p)/a)**2 + ((y-q-k*(x-p))/b)**2 = 1", p=p, q=q, a=a, b=b, k=shear)


def _conic(rng: Rng, t: Floats, offset: float = 5) -> Shape:
    p, q, a = signed(rng, offset / 5, offset), signed(rng, offset / 5, offset), constant(rng, 1, 5)
    shear = pick(rng, [0, signed(rng, 0.25, 1)])
    return _ellipse(t, p, q, a, *pick(rng, [(a, 0), (constant(rng, 1, 5), shear)]))


def _sphere(rng: Rng, unit_vectors: Floats, radius: float) -> Shape:
    p, q, s = (signed(rng, 0.1 * radius, 1.5 * radius) for _ in range(3))
    columns = named(radius * unit_vectors + [[p], [q], [s]])
    return columns, law("(x-p)**2 + (y-q)**2 + (z-s)**2 = r**2", p=p, q=q, s=s, r=radius)


def _surface(rng: Rng, n: int) -> Shape:
    x, y = rng.uniform(-2, 3, (2, n))
    a, b, c, d = (signed(rng, 0.5, 4) for _ in range(4))
    z, formula = pick(
        rng,
        [
            (a * x**2 + b * y**2 + c * y + d, "z = a*x**2 + b*y**2 + c*y + d"),
            (a * x * y + b * x + d, "z = a*x*y + b*x + d"),
        ],
    )
    return named([x, y, z]), law(formula, a=a, b=b, c=c, d=d)


def _any_shape(rng: Rng, n: int) -> Shape:
    sphere = _sphere(rng, directions(rng, n), constant(rng, 1, 10))
    return pick(rng, [_line(rng, n), _conic(rng, angles(rng, n)), _surface(rng, n), sphere])


def _noisy(rng: Rng, shape: Shape, low: float, high: float, style: str | None = None) -> Table:
    return measure(rng, *shape, noise=errors(rng, shape[0], low, high, style))


def line(rng: Rng) -> Table:
    return _noisy(rng, _line(rng, size(rng, 8, 500)), 1e-3, 0.04)


def duplicated_line(rng: Rng) -> Table:
    return repeated(_noisy(rng, _line(rng, size(rng, 12, 100)), 1e-3, 0.03), pick(rng, [2, 2, 3, 5]))


def few_rows(rng: Rng) -> Table:
    """Whole numbers, as in an exercise."""
    a, b, c = (int(value) for value in rng.integers(1, 8, 3) * rng.choice([-1, 1], 3))
    a *= rng.random() < 0.3
    x = np.sort(rng.choice(np.arange(-3, 13), rng.integers(7 if a else 5, 10), replace=False))
    return measure(rng, {"x": x, "y": a * x**2 + b * x + c}, law("y = a*x**2 + b*x + c", a=a, b=b, c=c))


def small_conic(rng: Rng) -> Table:
    t = angles(rng, size(rng, 18, 60), pick(rng, [360, rng.uniform(220, 330)]))
    return _noisy(rng, _conic(rng, t, pick(rng, [5, 500])), 1e-3, 0.015, "common")


def short_arc(rng: Rng) -> Table:
    radius, degrees = constant(rng, 1, 10), rng.uniform(12, 40)
    centre = pick(rng, [(0, 0), (signed(rng, 1, 9), signed(rng, 1, 9))])
    shape = _ellipse(angles(rng, size(rng, 50, 600), degrees), *centre, radius, radius)
    sagitta = radius * (1 - np.cos(np.radians(degrees / 2)))
    table = measure(rng, *shape, noise=sagitta * log_uniform(rng, 0.005, 0.1))
    return replace(table, optional=True, length=radius)


def far_exact_conic(rng: Rng) -> Table:
    t, radius = angles(rng, size(rng, 30, 500)), constant(rng, 1, 9) / 1000
    latitude_longitude = _ellipse(
        t, round(rng.uniform(-60, 60), 4), round(rng.uniform(-170, 170), 4), radius, radius
    )
    return measure(rng, *pick(rng, [_conic(rng, t, 3000), latitude_longitude]))


def far_noisy_conic(rng: Rng) -> Table:
    return _noisy(
        rng, _conic(rng, angles(rng, size(rng, 40)), log_uniform(rng, 300, 1e4)), 1e-4, 0.02, "common"
    )


def survey_ring(rng: Rng) -> Table:
    east, north = round(rng.uniform(2e5, 8e5), 3), round(rng.uniform(1e6, 8e6), 3)
    radius = constant(rng, 2, 40)
    shape = _ellipse(angles(rng, size(rng, 20, 200)), east, north, radius, radius)
    return measure(rng, *shape, noise=pick(rng, [0, 0.002, 0.01]), step=0.001)


def compass_band(rng: Rng) -> Table:
    n, radius = size(rng, 150, 1500), constant(rng, 25, 65)
    height, t = rng.uniform(-0.3, 0.7) + rng.uniform(0.12, 0.25) * rng.uniform(-1, 1, n), angles(rng, n)
    ring = np.sqrt(1 - height**2)
    shape = _sphere(rng, np.array([ring * np.cos(t), ring * np.sin(t), height]), radius)
    return measure(rng, *shape, noise=log_uniform(rng, 0.02, 0.3), step=0.01)


def torus(rng: Rng) -> Table:
    major = constant(rng, 4, 25)
    minor, (s, t) = constant(rng, 0.2 * major, 0.5 * major), rng.uniform(0, 2 * np.pi, (2, size(rng, 300)))
    p, q, h = (signed(rng, 1, 6) for _ in range(3))
    ring = major + minor * np.cos(s)
    columns = named([p + ring * np.cos(t), q + ring * np.sin(t), h + minor * np.sin(s)])
    formula = "((x-p)**2 + (y-q)**2 + (z-h)**2 + R**2 - r**2)**2 = 4*R**2*((x-p)**2 + (y-q)**2)"
    return _noisy(rng, (columns, law(formula, p=p, q=q, h=h, R=major, r=minor)), 5e-4, 0.02, "common")


def hoop(rng: Rng) -> Table:
    """A circle in space: a plane and a sphere."""
    a, b, t = signed(rng, 0.3, 2), signed(rng, 0.3, 2), angles(rng, size(rng, 30, 600))
    (p, q, s), radius = (signed(rng, 1, 5) for _ in range(3)), constant(rng, 1, 5)
    axes = np.linalg.qr(np.array([[1, 0], [0, 1], [a, b]]))[0]
    columns = named(radius * axes @ [np.cos(t), np.sin(t)] + [[p], [q], [s]])
    plane = law("z - s = a*(x-p) + b*(y-q)", a=a, b=b, p=p, q=q, s=s)
    sphere = law("(x-p)**2 + (y-q)**2 + (z-s)**2 = r**2", p=p, q=q, s=s, r=radius)
    return measure(rng, columns, plane, sphere, noise=radius * log_uniform(rng, 3e-4, 0.01))


def plane_and_sphere(rng: Rng) -> Table:
    n, radius = size(rng, 200), constant(rng, 1, 4)
    height = pick(rng, [0, signed(rng, 0.2, 0.8)])
    values, flat = radius * directions(rng, n), rng.random(n) < rng.uniform(0.4, 0.6)
    values[:2, flat], values[2, flat] = radius * rng.uniform(-1.5, 1.5, (2, flat.sum())), height
    return measure(rng, named(values), law("(z-h)*(x**2 + y**2 + z**2 - r**2) = 0", h=height, r=radius))


def quadric_surface(rng: Rng) -> Table:
    shape = _surface(rng, size(rng, 30, 600))
    return measure(rng, *shape) if rng.random() < 0.4 else _noisy(rng, shape, 1e-4, 0.02)


def replicates(rng: Rng) -> Table:
    """Several noisy readings of each of a few points."""
    n, readings = int(rng.integers(12, 20)), size(rng, 4, 30)
    sphere = _sphere(rng, directions(rng, n), constant(rng, 1, 5))
    columns, relation = pick(rng, [sphere, _conic(rng, angles(rng, n - 3))])
    columns = {name: np.repeat(values, readings) for name, values in columns.items()}
    return _noisy(rng, (columns, relation), 3e-4, 0.005, "common")


def designed_experiment(rng: Rng) -> Table:
    levels = [pick(rng, [1, 5, 10]) * (rng.integers(1, 5) + np.arange(rng.integers(3, 6))) for _ in "xy"]
    x, y = np.repeat(list(product(*levels)), rng.integers(3, 7), axis=0).T
    a = pick(rng, [1, constant(rng, 0.5, 4)])
    shape = named([x, y, a * x * y]), law("z = a*x*y", a=a)
    return _noisy(rng, shape, 1e-3, 0.01, pick(rng, ["last", "relative last"]))


def year_polynomial(rng: Rng) -> Table:
    start, span, power = int(rng.integers(1900, 2000)), pick(rng, [20, 30, 50]), pick(rng, [2, 3, 3])
    year = np.arange(start, start + span + 0.01, pick(rng, [0.25, 0.5, 1]))
    a, b = signed(rng, 1, 9), signed(rng, 2, 9)
    columns = {"year": year, "y": a + b * ((year - start) / span) ** power}
    shape = columns, law("y = a + b*((year-s)/w)**k", a=a, b=b, s=start, w=span, k=power)
    return measure(rng, *shape) if rng.random() < 0.5 else _noisy(rng, shape, 1e-5, 1e-3, "last")


def timestamps(rng: Rng) -> Table:
    """A drift or a parabola against Unix time, in seconds or milliseconds."""
    ticks, n = pick(rng, [1, 1000]), size(rng, 30)
    start, interval = int(rng.integers(1.5e9, 1.8e9)) * ticks, pick(rng, [1, 10, 60, 3600]) * ticks
    time, middle, span = start + interval * np.arange(n), start + interval * (n // 3), interval * n
    a, b, power = signed(rng, 5, 50), signed(rng, 1, 20), pick(rng, [1, 1, 2])
    columns = {"time": time, "y": a + b * ((time - middle) / span) ** power}
    relation = law("y = a + b*((time-m)/w)**k", a=a, b=b, m=middle, w=span, k=power)
    return _noisy(rng, (columns, relation), 1e-4, 0.01, "last")


def boyle(rng: Rng) -> Table:
    """Pressures read to a fraction of an inch, with a slow drift."""
    n, k = size(rng, 15, 50), constant(rng, 800, 2500)
    volume = np.round(4 * np.geomspace(rng.uniform(9, 14), rng.uniform(40, 60), n)) / 4
    drift = rng.uniform(0.001, 0.005) * np.sin(np.linspace(0, rng.uniform(2, 7), n) + rng.uniform(0, 7))
    columns, bias = {"V": volume, "P": k / volume}, np.c_[np.zeros(n), drift * k / volume]
    noise = errors(rng, columns, 2e-4, 0.003, "relative last")
    step = [0, pick(rng, [1 / 16, 1 / 8, 0.1])]
    return measure(rng, columns, law("V*P = k", k=k), noise=noise, step=step, bias=bias)


def kepler(rng: Rng) -> Table:
    n, k = pick(rng, [size(rng, 6, 10), size(rng, 10, 300)]), pick(rng, [1, 365.25, constant(rng, 0.3, 30)])
    axis = np.exp(np.linspace(-1, rng.uniform(2.2, 3.5), n) + rng.uniform(-0.15, 0.15, n))
    columns = {"a": axis, "T": k * axis**1.5}
    noise = pick(rng, [0, 1]) * errors(rng, columns, 1e-4, 0.003, "relative")
    step = significant(columns, pick(rng, [4, 4, 5]))
    return measure(rng, columns, law("T**2 = k**2*a**3", k=k), noise=noise, step=step)


def decades(rng: Rng) -> Table:
    x, y = 10 ** (rng.uniform(2, 4) * rng.uniform(-0.5, 0.5, (2, size(rng, 40, 1000))))
    k = pick(rng, [1, constant(rng, 0.5, 9)])
    z, formula = pick(
        rng, [(k * x * y, "z = k*x*y"), (k * x / y, "z*y = k*x"), (k * x * x * y, "z = k*x**2*y")]
    )
    return _noisy(
        rng, (named([x, y, z]), law(formula, k=k)), 1e-4, 0.01, pick(rng, ["relative", "relative last"])
    )


def coulomb(rng: Rng) -> Table:
    q1, q2, epsilon, r = rng.uniform(1, pick(rng, [3, 5]), (4, size(rng, 300)))
    k = pick(rng, [1 / (4 * np.pi), constant(rng, 0.5, 9)])
    columns = {"q1": q1, "q2": q2, "epsilon": epsilon, "r": r, "F": k * q1 * q2 / (epsilon * r**2)}
    return _noisy(rng, (columns, law("F*epsilon*r**2 = k*q1*q2", k=k)), 1e-3, 0.015, "last")


def hill_run(rng: Rng) -> Table:
    """One exact trajectory of a gene switched on by another, with its rates."""
    a, b, v, k = constant(rng, 1, 2), constant(rng, 0.3, 0.7), constant(rng, 2, 5), constant(rng, 1, 3)
    g = constant(rng, 0.12, 0.27)

    def rates(state: Floats, _: float = 0) -> list[Floats]:
        u, w = state
        return [a - b * u, v * u**2 / (k**2 + u**2) - g * w]

    u, w = odeint(
        rates, [rng.uniform(0.1, 0.6), 0], np.linspace(0, rng.uniform(3, 8) / b, size(rng, 150, 800))
    ).T
    du, dw = rates(np.array([u, w]))
    laws = law("du = a - b*u", a=a, b=b), law("(k**2 + u**2)*(dw + g*w) = v*u**2", k=k, g=g, v=v)
    return measure(rng, {"u": u, "w": w, "du": du, "dw": dw}, *laws)


def lorenz_differences(rng: Rng) -> Table:
    s, r, b = pick(
        rng, [(10, 28, 8 / 3), (constant(rng, 9, 12), constant(rng, 28, 40), constant(rng, 2, 2.7))]
    )

    def rates(state: Floats, _: float = 0) -> list[Floats]:
        x, y, z = state
        return [s * (y - x), x * (r - z) - y, x * y - b * z]

    dt, n = pick(rng, [0.001, 0.002, 0.005]), size(rng, 500)
    path = odeint(rates, rng.normal([-8, 8, 27], 2), np.arange(0, 20, dt), rtol=1e-11, atol=1e-11)
    rows = 1 + (len(path) - 2) // n * np.arange(n)
    exact = np.array(rates(path[rows].T))
    bias = np.c_[np.zeros((n, 3)), (path[rows + 1] - path[rows - 1]) / (2 * dt) - exact.T]
    columns = dict(zip(["x", "y", "z", "dx", "dy", "dz"], [*path[rows].T, *exact], strict=True))
    laws = law("dx = s*(y-x)", s=s), law("dy = x*(r-z) - y", r=r), law("dz = x*y - b*z", b=b)
    return measure(rng, columns, *laws, bias=bias)


def filmed_pendulum(rng: Rng) -> Table:
    """Pixel positions of a damped swing, with a time column and tracking errors."""
    t, radius = np.arange(size(rng, 400, 1500)) / pick(rng, [30, 60, 120]), rng.uniform(400, 800)
    swing = rng.uniform(0.7, 1.2) * np.exp(-rng.uniform(0.1, 0.6) * t / t[-1]) * np.cos(rng.uniform(3, 5) * t)
    columns, circle = _ellipse(
        np.pi / 2 + swing, rng.uniform(850, 1100), rng.uniform(50, 200), radius, radius
    )
    noise = rng.uniform(0.5, 2.5) * np.array([0, 1, 1])
    table = measure(rng, {"t": t, **columns}, circle, noise=noise, step=[0, 1, 1])
    spoilt = with_outliers(rng, table, rng.uniform(0.03, 0.15))
    return replace(spoilt, points=spoilt.points.assign(t=t))


def division_trace(rng: Rng) -> Table:
    """The variables of a division by repeated doubling, at each pass of its inner loop."""
    rows = set()
    for x, y in rng.integers([20, 1], [400, 30], (size(rng, 20, 80), 2)).tolist():
        q, r = 0, x
        while r >= y:
            doublings = [2**k for k in range((r // y).bit_length())]
            rows |= {(q, r, a, a * y, x, y) for a in doublings}
            q, r = q + doublings[-1], r - doublings[-1] * y
    if len(rows) < 90:
        raise Ambiguous
    values = rng.permutation(sorted(rows))[: size(rng, 90, 400)].T
    return measure(rng, dict(zip("qrabxy", values, strict=True)), law("b = a*y"), law("x = q*y + r"))


def unequal_noise(rng: Rng) -> Table:
    return _noisy(rng, _any_shape(rng, size(rng, 50)), 3e-3, 0.05, "each")


def one_noisy_column(rng: Rng) -> Table:
    return _noisy(rng, _any_shape(rng, size(rng, 50)), 1e-3, 0.05, "last")


def outliers(rng: Rng) -> Table:
    return with_outliers(
        rng, _noisy(rng, _any_shape(rng, size(rng, 100)), 1e-3, 0.015), rng.uniform(0.1, 0.35)
    )


WITH_A_LAW = (
    *(line, duplicated_line, few_rows, small_conic, short_arc, far_exact_conic, far_noisy_conic, survey_ring),
    *(compass_band, torus, hoop, plane_and_sphere, quadric_surface, replicates, designed_experiment),
    *(year_polynomial, timestamps, boyle, kepler, decades, coulomb, hill_run, lorenz_differences),
    *(filmed_pendulum, division_trace, unequal_noise, one_noisy_column, outliers),
)
