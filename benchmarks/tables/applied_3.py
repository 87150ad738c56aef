"""Kinds of table from applications, with and without a law, on which the model is developed."""

import numpy as np
from scipy.integrate import odeint

from .draws import Floats, Rng, angles, constant, log_uniform, pick, settings, signed, size
from .misfit import best_fit, exponents_up_to
from .table import Ambiguous, Table, errors, law, measure, scatter, transcendental, with_outliers


def _beyond(degree: int, table: Table) -> Table:
    """A law can be established only if every polynomial up to this lower degree plainly fails to fit."""
    rivals = exponents_up_to(table.clean.shape[1], degree)
    if best_fit(table.clean, table.sigma, rivals)[0] < 256 + len(table.clean):  # above measure's bar
        raise Ambiguous
    return table


def platinum_thermometer(rng: Rng) -> Table:
    celsius, r = settings(rng, size(rng, 7, 25), 0, rng.uniform(250, 650)), pick(rng, [25.5, 100, 1000])
    columns = {"celsius": celsius, "ohms": r * (1 + 3.9083e-3 * celsius - 5.775e-7 * celsius**2)}
    relation = law("ohms = r*(1 + a*celsius - b*celsius**2)", r=r, a=3.9083e-3, b=5.775e-7)
    return measure(rng, columns, relation, noise=[0, r * log_uniform(rng, 5e-6, 1e-4)])


def spring_periods(rng: Rng) -> Table:
    grams = pick(rng, [20, 50, 100]) * np.arange(1, size(rng, 10, 25) + 1)
    own, k = constant(rng, 3, 15), 4 * np.pi**2 / (1000 * constant(rng, 5, 40))
    columns = {"grams": grams, "period": np.sqrt(k * (grams + own))}
    relation = law("period**2 = k*(grams + m)", k=k, m=own)
    return measure(rng, columns, relation, noise=errors(rng, columns, 5e-4, 0.005, "last"))


def dense_gas(rng: Rng) -> Table:
    """Van der Waals's equation, just above the critical temperature, where both corrections matter."""
    n, (a, b) = size(rng, 80, 600), pick(rng, [(3.64, 0.04267), (1.355, 0.03201), (5.562, 0.0638)])
    kelvin = (8 * a / (27 * 0.08314 * b) * rng.uniform(1.02, 1.6, n)).round(1)
    volume = (b * np.exp(rng.uniform(0.4, 3, n))).round(4)
    columns = {"T": kelvin, "V": volume, "P": 0.08314 * kelvin / (volume - b) - a / volume**2}
    relation = law("(P*V**2 + a)*(V - b) = 0.08314*T*V**2", a=a, b=b)
    noise = errors(rng, columns, 2e-5, 1e-3, "relative last")
    return _beyond(3, measure(rng, columns, relation, noise=noise))


def oscilloscope_figure(rng: Rng) -> Table:
    """Two locked tones, an octave or a fifth apart, on channels with their own gains and offsets."""
    t, c, (m, n) = angles(rng, size(rng, 250)), rng.uniform(-0.6, 0.6), pick(rng, [(1, 2), (1, 2), (2, 3)])
    a, b, p, q = constant(rng, 1, 5), constant(rng, 1, 5), signed(rng, 0.1, 2), signed(rng, 0.1, 2)
    columns = {"x": p + a * np.cos(m * t), "y": q + b * np.cos(n * t + np.arccos(c) / m)}
    chebyshev = {1: "{0}", 2: "(2*{0}**2 - 1)", 3: "(4*{0}**3 - 3*{0})"}
    u, v = chebyshev[n].format("((x-p)/a)"), chebyshev[m].format("((y-q)/b)")
    relation = law(f"{u}**2 + {v}**2 - 2*c*{u}*{v} = 1 - c**2", a=a, b=b, c=c, p=p, q=q)
    noise = errors(rng, columns, 3e-4, 0.006, "common")
    return _beyond(2 * n - 1, measure(rng, columns, relation, noise=noise))


def impedance_sweep(rng: Rng) -> Table:
    series, leak, corner = constant(rng, 5, 80), constant(rng, 100, 900), log_uniform(rng, 20, 5000)
    ratio = np.geomspace(rng.uniform(0.05, 0.15), rng.uniform(6, 15), size(rng, 30, 200))
    z = series + leak / (1 + 1j * ratio)
    formulas = "f*imag = -hertz*(real - s)", "f*(real - s - r) = hertz*imag"
    laws = (law(formula, f=corner, s=series, r=leak) for formula in formulas)
    noise = leak * log_uniform(rng, 1e-4, 0.003) * np.array([0, 1, 1])
    return measure(rng, {"hertz": corner * ratio, "real": z.real, "imag": z.imag}, *laws, noise=noise)


def dye_mixtures(rng: Rng) -> Table:
    """Two dyes of unrecorded strength, so two bands fix the absorbance in all the others."""
    first, second = rng.uniform(0.05, 1.5, (2, size(rng, 15, 400)))
    weights = {f"band{k}": rng.uniform([0.1, 0.1, 0], [0.9, 0.9, 0.1]) for k in range(3, rng.integers(5, 8))}
    columns = {"band1": first, "band2": second}
    columns |= {name: a * first + b * second + blank for name, (a, b, blank) in weights.items()}
    laws = (law(f"{name} = a*band1 + b*band2 + c", a=a, b=b, c=c) for name, (a, b, c) in weights.items())
    return measure(rng, columns, *laws, noise=log_uniform(rng, 5e-4, 0.006), step=0.001)


def blood_panel(rng: Rng) -> Table:
    rbc, mcv, mchc, wbc = rng.lognormal([1.5, 4.48, 3.5, 1.9], [0.15, 0.1, 0.06, 0.3], (size(rng, 120), 4)).T
    columns = {"wbc": wbc, "rbc": rbc, "hgb": rbc * mcv * mchc / 1000, "hct": rbc * mcv / 10}
    columns |= {"mcv": mcv, "mch": mcv * mchc / 100}
    laws = law("10*hct = rbc*mcv"), law("10*hgb = rbc*mch")
    return measure(rng, columns, *laws, step=[0.1, 0.01, 0.1, 0.1, 0.1, 0.1])


def cross_rates(rng: Rng) -> Table:
    euro, yen, gold = (np.exp(rng.normal(0, 0.007, (size(rng, 250), 3)).cumsum(0)) * [1.1, 120, 1800]).T
    columns = {"gold": gold, "eurusd": euro, "usdjpy": yen, "eurjpy": euro * yen}
    noise, step = errors(rng, columns, 1e-5, 1e-4, "relative"), [0.01, 1e-5, 1e-3, 1e-3]
    return measure(rng, columns, law("eurjpy = eurusd*usdjpy"), noise=noise, step=step)


def feature_matches(rng: Rng) -> Table:
    """Pixels matched in two frames of an advancing camera: each slides along a ray from one point."""
    n, (p, q) = size(rng, 120, 1500), rng.uniform([400, 200], [900, 500])
    (x, y), zoom = rng.uniform([150, 80], [1130, 640], (n, 2)).T, 1 / (1 - 1 / rng.uniform(3, 15, n))
    columns = {"x": x, "y": y, "u": p + zoom * (x - p), "v": q + zoom * (y - q)}
    relation = law("(u-p)*(y-q) = (v-q)*(x-p)", p=p, q=q)
    table = measure(rng, columns, relation, noise=log_uniform(rng, 0.1, 0.7), step=0.01)
    return with_outliers(rng, table, rng.uniform(0.03, 0.2))


def kernel_profile(rng: Rng) -> Table:
    """Exact counters of matrix products, beside a timing too erratic to follow any law."""
    m, n, k = pick(rng, [1, 8]) * rng.integers(2, 65, (3, size(rng, 100, 800)))
    columns = {"m": m, "n": n, "k": k, "flops": 2 * m * n * k, "bytes": 8 * (m * k + k * n + m * n)}
    columns["micros"] = ((40 + m * n * k / 3000) * rng.lognormal(0, 0.7, len(m))).round(1)
    return measure(rng, columns, law("flops = 2*m*n*k"), law("bytes = 8*(m*k + k*n + m*n)"))


def diode_sweep(rng: Rng) -> Table:
    ma = np.geomspace(log_uniform(rng, 0.01, 0.3), rng.uniform(20, 100), size(rng, 25, 300))
    volts = rng.uniform(0.03, 0.05) * np.log1p(ma / log_uniform(rng, 1e-8, 1e-5)) + rng.uniform(0, 0.002) * ma
    return transcendental(measure(rng, {"ma": ma, "volts": volts}, noise=[0, log_uniform(rng, 2e-5, 2e-3)]))


def titration(rng: Rng) -> Table:
    """A weak acid: the volume is rational in the acidity, but the meter shows its logarithm."""
    pka, full = rng.uniform(3.8, 6), rng.uniform(10, 40)
    ph = settings(rng, size(rng, 30, 250), pka - 1.3, 12.2)
    ml = full * (1 / (1 + 10 ** (pka - ph)) + 10 ** (ph - 13)) / (1 - 10 ** (ph - 13))
    return transcendental(measure(rng, {"ml": ml, "ph": ph}, noise=log_uniform(rng, 0.002, 0.03), step=0.01))


def soil_temperature(rng: Rng) -> Table:
    hours, cm = rng.uniform([0, 1], [pick(rng, [24, 48, 72]), 40], (size(rng, 80, 1500), 2)).T.round(1)
    depth = cm / rng.uniform(8, 18)
    celsius = rng.uniform(8, 22) + rng.uniform(4, 12) * np.exp(-depth) * np.sin(np.pi * hours / 12 - depth)
    noise = [0, 0, pick(rng, [0, 1, 1]) * log_uniform(rng, 0.005, 0.1)]
    return transcendental(measure(rng, {"hours": hours, "cm": cm, "celsius": celsius}, noise=noise))


def savings_balances(rng: Rng) -> Table:
    deposit, percent, years = rng.uniform([500, 1, 1], [20000, 9, 35], (size(rng, 80, 1000), 3)).T.round(2)
    columns = {"put": deposit, "rate": percent, "years": years, "due": deposit * (1 + percent / 100) ** years}
    return transcendental(measure(rng, columns, step=[0, 0, 0, pick(rng, [0, 0.01, 1])]))


def relaxation_oscillator(rng: Rng) -> Table:
    """Van der Pol's limit cycle is closed and smooth, and lies on no algebraic curve."""

    def rates(state: Floats, _: float) -> list[float]:
        return [state[1], mu * (1 - state[0] ** 2) * state[1] - state[0]]

    mu, times = rng.uniform(1, 3), np.r_[0, np.linspace(30, 55, size(rng, 100, 1500))]
    volts, slope = odeint(rates, [2, 0], times, rtol=1e-10, atol=1e-10, mxstep=20000)[1:].T
    columns = {"volts": volts, "slope": slope}
    noise = pick(rng, [0, 1, 1]) * errors(rng, columns, 1e-4, 0.005, "all")
    return transcendental(measure(rng, columns, noise=noise))


def earthquake_catalogue(rng: Rng) -> Table:
    # A broad fault zone, so that the epicentres fill an area and follow no line.
    along, across = rng.normal(0, [0.8, rng.uniform(0.3, 0.6)], (n := size(rng, 60), 2)).T
    magnitude = 2 + rng.exponential(0.43, n)
    columns = {"lat": 36 + along + across, "lon": -120 - along + across, "km": rng.gamma(3, 3, n)}
    columns |= {"magnitude": magnitude, "stations": 4 + rng.poisson(magnitude**2 * rng.gamma(5, 0.4, n))}
    return scatter(rng, columns, step=[1e-4, 1e-4, 0.1, 0.1, 0])


def clinical_trial(rng: Rng) -> Table:
    # Enough patients that every combination of the flags occurs many times.
    treated, smoker = rng.random((2, n := size(rng, 150, 1200))) < [[0.5], [0.35]]
    age, before = rng.integers(35, 80, n), rng.normal(150, 14, n)
    after = 50 + 0.6 * before + 0.1 * age + 3 * smoker - rng.uniform(3, 12) * treated + rng.normal(0, 10, n)
    columns = {"treated": treated, "smoker": smoker, "age": age, "before": before, "after": after}
    return scatter(rng, columns, step=1)


def traffic_counter(rng: Rng) -> Table:
    hour = np.arange(size(rng, 72)) % 24
    demand = (1.2 - np.cos(np.pi * (hour - 2) / 12)) * rng.lognormal(0, 0.3, len(hour))
    cars, lorries = rng.poisson(log_uniform(rng, 40, 600) * demand), rng.poisson(3 + 6 * demand)
    kmh = 100 * np.exp(-demand / 6) + rng.normal(0, 8, len(hour))
    return scatter(rng, {"hour": hour, "cars": cars, "lorries": lorries, "kmh": kmh}, step=[0, 0, 0, 0.1])


def beak_measurements(rng: Rng) -> Table:
    build = rng.normal(0, 0.07, size(rng, 8, 80))
    typical = {"length": (11, 1), "depth": (9, 1.3), "wing": (68, 0.7), "grams": (17, 2.6)}
    columns = {name: mean * rng.lognormal(build, 0.06) ** k for name, (mean, k) in typical.items()}
    return scatter(rng, dict(list(columns.items())[: rng.integers(2, 5)]), step=0.1)


def euclid_costs(rng: Rng) -> Table:
    a, b = rng.integers(2, pick(rng, [1000, 10**6]), (2, size(rng, 30, 1000)))
    u, v, steps = a, b, np.zeros(len(a))
    while v.any():
        u, v, steps = np.where(v > 0, v, u), u % np.maximum(v, 1), steps + (v > 0)
    return scatter(rng, {"a": a, "b": b, "steps": steps}, step=0)


WITH_A_LAW = (
    *(platinum_thermometer, spring_periods, dense_gas, oscilloscope_figure, impedance_sweep, dye_mixtures),
    *(blood_panel, cross_rates, feature_matches, kernel_profile),
)
LAWLESS = (
    *(diode_sweep, titration, soil_temperature, savings_balances, relaxation_oscillator),
    *(earthquake_catalogue, clinical_trial, traffic_counter, beak_measurements, euclid_costs),
)
