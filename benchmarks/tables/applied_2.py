"""Kinds of table from applications, with and without a law, on which the model is developed."""

import numpy as np
from scipy import special
from scipy.integrate import odeint
from scipy.interpolate import CubicSpline, RBFInterpolator
from scipy.signal import lfilter

from .draws import Floats, Rng, angles, constant, log_uniform, pick, settings, size
from .table import Columns, Table, errors, law, measure, scatter, significant, transcendental, with_outliers


def _smooth(rng: Rng, columns: Columns, high: float) -> Table:
    """A third of these tables keep every digit, and the others have a noisy response."""
    noise = pick(rng, [0, 1, 1]) * errors(rng, columns, high / 100, high, "last")
    return transcendental(measure(rng, columns, noise=noise))


def hydrogen_lines(rng: Rng) -> Table:
    lower = pick(rng, [1, 2, 2, 3])
    n, limit = lower + 1 + np.arange(size(rng, 8, 16)), 91.1753 * lower**2
    columns = {"n": n, "nm": limit * n**2 / (n**2 - lower**2)}
    relation = law("nm*(n**2 - m**2) = b*n**2", m=lower, b=limit)
    return measure(rng, columns, relation, step=[0, pick(rng, [1e-3, 1e-4])])


def glowing_filament(rng: Rng) -> Table:
    # A wide range and a fine meter, so that no cubic can stand in for the fourth power.
    kelvin, k = settings(rng, size(rng, 30, 200), 300, rng.uniform(1800, 2800)), constant(rng, 1, 9) / 1e12
    columns = {"kelvin": kelvin, "watts": k * (kelvin**4 - 293.0**4)}
    relation = law("watts = k*(kelvin**4 - 293**4)", k=k)
    return measure(rng, columns, relation, noise=errors(rng, columns, 5e-5, 1e-3, "last"))


def ester_equilibrium(rng: Rng) -> Table:
    (charge, excess), k = rng.uniform(0.3, 3, (2, size(rng, 40, 300))), constant(rng, 2, 6)
    ester = charge * rng.uniform(0.25, 0.8, len(charge))
    columns = {"charge": charge, "acid": charge - ester, "ester": ester, "alcohol": excess}
    columns["water"] = k * columns["acid"] * excess / ester
    laws = law("charge = acid + ester"), law("ester*water = k*acid*alcohol", k=k)
    return measure(rng, columns, *laws, noise=errors(rng, columns, 5e-4, 0.01, "relative"))


def genotype_frequencies(rng: Rng) -> Table:
    p = rng.uniform(0.05, 0.95, size(rng, 25, 400))
    columns = {"AA": p**2, "Aa": 2 * p * (1 - p), "aa": (1 - p) ** 2}
    laws = law("AA + Aa + aa = 1"), law("Aa**2 = 4*AA*aa")
    return measure(rng, columns, *laws, noise=log_uniform(rng, 3e-4, 0.005), step=pick(rng, [1e-3, 1e-4]))


def power_meter(rng: Rng) -> Table:
    kva, pf, hertz = rng.uniform([5, 0.45, 49.9], [120, 0.99, 50.1], (size(rng, 150), 3)).T
    columns = {"hertz": hertz, "kva": kva, "pf": pf, "kw": kva * pf, "kvar": kva * np.sqrt(1 - pf**2)}
    laws = law("kw = kva*pf"), law("kva**2 = kw**2 + kvar**2")
    table = measure(rng, columns, *laws, step=[0.001, 0.1, 0.001, 0.1, 0.1])
    return with_outliers(rng, table, rng.uniform(0.01, 0.08))


def fermat_trace(rng: Rng) -> Table:
    """Fermat's factorisation, sampled at its loop head over many inputs."""
    rows = []
    for n in (2 * rng.choice(np.arange(50, 400), 40, replace=False) + 1).tolist():
        u, v, r = 2 * int(n**0.5) + 1, 1, int(n**0.5) ** 2 - n
        while r:
            rows.append((n, u, v, r))
            u, v, r = (u, v + 2, r - v) if r > 0 else (u + 2, v, r + u)
    values = rng.permutation(rows)[: size(rng, 50, 600)].T
    return measure(rng, dict(zip("nuvr", values, strict=True)), law("4*(n + r) = u**2 - v**2 - 2*u + 2*v"))


def slider_crank(rng: Rng) -> Table:
    t, crank, rod = angles(rng, size(rng, 60, 720)), constant(rng, 30, 50), constant(rng, 80, 140)
    x, y = crank * np.cos(t), crank * np.sin(t)
    columns = {"x": x, "y": y, "piston": x + np.sqrt(rod**2 - y**2)}
    laws = law("x**2 + y**2 = r**2", r=crank), law("(piston - x)**2 + y**2 = b**2", b=rod)
    return measure(rng, columns, *laws, noise=log_uniform(rng, 0.002, 0.05))


def particle_tracks(rng: Rng) -> Table:
    n, mass = size(rng, 100), pick(rng, [0.13957, 0.49368, 0.93827])
    px, py, pz = mass * rng.normal(0, [1, 1, rng.uniform(1, 3)], (n, 3)).T
    columns = {"event": 48000 + rng.integers(1, 9, n).cumsum(), "vertex": rng.normal(0, 5, n)}
    columns |= {"px": px, "py": py, "pz": pz, "energy": np.sqrt(mass**2 + px**2 + py**2 + pz**2)}
    noise = mass * log_uniform(rng, 1e-3, 0.02) * np.array([0, 0, 1, 1, 1, 2])
    return measure(rng, columns, law("energy**2 = px**2 + py**2 + pz**2 + m**2", m=mass), noise=noise)


def real_interest(rng: Rng) -> Table:
    """Percentages, so the product is a small correction to a plain sum."""
    n = size(rng, 30, 400)
    inflation, real = rng.gamma(2, rng.uniform(2, 6), n) - 1, rng.normal(2, 3, n)
    columns = {"year": rng.integers(1970, 2024, n), "inflation": inflation, "real": real}
    columns["nominal"] = real + inflation + real * inflation / 100
    relation = law("100*(100 + nominal) = (100 + real)*(100 + inflation)")
    return measure(rng, columns, relation, step=[0, 0.01, 0.01, 0.01])


def mesh_triangles(rng: Rng) -> Table:
    (a, b), corner = rng.uniform(1, 6, (2, n := size(rng, 200))), rng.uniform(0.4, 2.5, n)
    columns = {"a": a, "b": b, "c": np.sqrt(a**2 + b**2 - 2 * a * b * np.cos(corner))}
    columns["area"] = a * b * np.sin(corner) / 2
    relation = law("16*area**2 = (a+b+c)*(b+c-a)*(a+c-b)*(a+b-c)")
    return measure(rng, columns, relation, step=significant(columns, pick(rng, [4, 5, 6])))


def handbook_function(rng: Rng) -> Table:
    options = [(special.j0, 0, 12), (special.erf, -2, 3), (special.gamma, 0.2, 4), (special.dawsn, 0, 6)]
    function, low, high = pick(rng, options)
    x = settings(rng, size(rng, 25, 300), low, low + rng.uniform(0.6, 1) * (high - low))
    return transcendental(measure(rng, {"x": x, "y": function(x)}, step=[0, pick(rng, [0, 1e-4, 1e-7])]))


def vapour_pressure(rng: Rng) -> Table:
    celsius = settings(rng, size(rng, 15, 200), rng.uniform(0, 20), rng.uniform(70, 150))
    a, b, c = rng.uniform([6.9, 1200, 215], [8.2, 1750, 235])
    columns = {"celsius": celsius, "mmhg": 10 ** (a - b / (c + celsius))}
    return transcendental(measure(rng, columns, noise=errors(rng, columns, 1e-4, 5e-3, "relative last")))


def epidemic(rng: Rng) -> Table:
    def rates(state: Floats, _: float) -> list[float]:
        return [-contact * state[0] * state[1], (contact * state[0] - recovery) * state[1]]

    contact, recovery, day = *rng.uniform([0.3, 0.07], [0.6, 0.15]), settings(rng, size(rng, 60, 500), 0, 90)
    healthy, ill = log_uniform(rng, 1e4, 1e7) * odeint(rates, [0.998, 0.002], day, rtol=1e-11, atol=1e-13).T
    columns = {"day": day, "susceptible": healthy, "infected": ill}
    noise = pick(rng, [0, 1]) * errors(rng, columns, 1e-4, 0.005, "all") * [0, 1, 1]
    return transcendental(measure(rng, columns, noise=noise))


def thermostat(rng: Rng) -> Table:
    # Exponential pieces, since straight ones would lie on a product of lines.
    minutes, period = np.arange(n := size(rng, 150, 1500)), n / rng.uniform(2, 7)
    heating, lag = minutes % period < rng.uniform(0.3, 0.6) * period, rng.uniform(0.15, 0.4) * period
    celsius = 18 + rng.uniform(4, 40) * lfilter([1 / lag], [1, 1 / lag - 1], heating)
    return _smooth(rng, {"minutes": minutes, "celsius": celsius}, 0.03)


def road_profile(rng: Rng) -> Table:
    # So many knots that no one cubic piece holds a large share of the rows.
    knots = np.linspace(0, length := rng.uniform(2, 40), rng.integers(12, 25))
    km, heights = settings(rng, size(rng, 60), 0, length), rng.normal(0, 15, len(knots)).cumsum()
    return _smooth(rng, {"km": km, "metres": 600 + CubicSpline(knots, heights)(km)}, 0.02)


def gravity_survey(rng: Rng) -> Table:
    sites, sources = rng.random((size(rng, 80, 1500), 2)), rng.random((size(rng, 6, 25), 2))
    field = RBFInterpolator(sources, rng.normal(0, 9, len(sources)), kernel="gaussian", epsilon=4)
    east, north = (rng.uniform(1e5, 9e5, 2) + 5000 * sites).T
    return _smooth(rng, {"east": east, "north": north, "anomaly": field(sites)}, 0.02)


def option_prices(rng: Rng) -> Table:
    strike, years = rng.uniform([60, 0.05], [140, 2], (size(rng, 60, 800), 2)).T.round(2)
    width = rng.uniform(0.15, 0.45) * np.sqrt(years)
    d = np.log(100 / strike) / width + width / 2
    call = 100 * special.ndtr(d) - strike * special.ndtr(d - width)
    columns = {"strike": strike, "years": years, "call": call}
    return transcendental(measure(rng, columns, step=[0, 0, pick(rng, [0, 1e-4, 0.01])]))


def read_counts(rng: Rng) -> Table:
    expression = rng.lognormal(rng.uniform(1, 5), 1, size(rng, 100))
    counts = rng.poisson(expression * rng.gamma(3, 1 / 3, (rng.integers(3, 8), len(expression))))
    return scatter(rng, {f"sample{k + 1}": row for k, row in enumerate(counts)}, step=0)


def request_log(rng: Rng) -> Table:
    # Every status occurs with every size and delay, so only its levels are a relation.
    status = rng.choice([200, 304, 404, 500], n := size(rng, 200), p=[0.7, 0.15, 0.1, 0.05])
    columns = {"hour": rng.integers(0, 24, n), "status": status, "bytes": rng.lognormal(8, 1, n)}
    columns["ms"] = (20 + columns["bytes"] / 200 + 60 * (status == 500)) * rng.lognormal(0, 0.6, n)
    return scatter(rng, columns, step=[0, 0, 1, 0.1])


def lagged_vibration(rng: Rng) -> Table:
    """A resonance driven by noise, beside its own earlier values."""
    damping, turn, n = rng.uniform(0.6, 0.92), rng.uniform(0.5, 1.5), size(rng, 60)
    signal = 9.81 + lfilter([0.2], [1, -2 * damping * np.cos(turn), damping**2], rng.normal(size=n + 50))
    return scatter(rng, {f"lag{k}": signal[50 - k : n + 50 - k] for k in range(rng.integers(2, 5))})


def house_sales(rng: Rng) -> Table:
    area, age = rng.lognormal(4.7, 0.35, n := size(rng, 30, 1500)), rng.integers(0, 110, n)
    columns = {"area": area, "rooms": 1 + rng.poisson(area / 35), "age": age}
    columns["price"] = 9000 * area**0.77 * np.exp(rng.normal(-age / 300, rng.uniform(0.2, 0.4)))
    return scatter(rng, columns, step=[1, 0, 0, 500])


def generator_trace(rng: Rng) -> Table:
    """A congruential generator: its recurrence holds only modulo a prime."""
    step, seed, prime = np.arange(size(rng, 20, 1000)), int(rng.integers(1, 2**31 - 1)), 2**31 - 1
    states = np.array([seed * pow(48271, k, prime) % prime for k in range(len(step) + 1)])
    return scatter(rng, {"step": step, "state": states[:-1], "following": states[1:]}, step=0)


WITH_A_LAW = (
    *(hydrogen_lines, glowing_filament, ester_equilibrium, genotype_frequencies, power_meter, fermat_trace),
    *(slider_crank, particle_tracks, real_interest, mesh_triangles),
)
LAWLESS = (
    *(handbook_function, vapour_pressure, epidemic, thermostat, road_profile, gravity_survey, option_prices),
    *(read_counts, request_log, lagged_vibration, house_sales, generator_trace),
)
