"""Kinds of table from applications, with and without a law, on which the model is developed."""

import numpy as np
from scipy.integrate import odeint

from .draws import Floats, Rng, constant, directions, log_uniform, pick, settings, size
from .table import Table, errors, law, measure, scatter, significant, transcendental, with_outliers


def thin_lens(rng: Rng) -> Table:
    f = pick(rng, [10, 15, 20, rng.uniform(8, 25)])
    u = (f + f * np.geomspace(0.3, rng.uniform(3, 5), size(rng, 10, 40))).round(1)
    columns = {"u": u, "v": u * f / (u - f)}
    return measure(rng, columns, law("u*v = f*(u+v)", f=f), noise=[0.02, rng.uniform(0.03, 0.2)], step=0.1)


def projectile(rng: Rng) -> Table:
    across, up, height, g = rng.uniform(1, 6), rng.uniform(3, 9), constant(rng, 0.5, 2), 9.81
    t = np.arange(0, 2 * up / g, 1 / pick(rng, [30, 60, 240]))
    columns = {"t": t, "x": across * t, "y": height + up * t - g * t**2 / 2}
    laws = law("x = a*t", a=across), law("y = h + b*t - g*t**2/2", h=height, b=up, g=g)
    return measure(rng, columns, *laws, noise=log_uniform(rng, 5e-4, 0.005) * np.array([0, 1, 1]))


def enzyme_rate(rng: Rng) -> Table:
    top, half = constant(rng, 20, 200), constant(rng, 1, 12)
    substrate = np.repeat((half * np.geomspace(0.1, 15, size(rng, 10, 24))).round(2), rng.integers(1, 4))
    columns = {"substrate": substrate, "rate": top * substrate / (half + substrate)}
    noise = errors(rng, columns, 1e-3, 0.01, pick(rng, ["last", "relative last"]))
    return measure(rng, columns, law("rate*(k + substrate) = v*substrate", k=half, v=top), noise=noise)


def ideal_gas(rng: Rng) -> Table:
    moles, kelvin, volume = rng.uniform([0.5, 250, 0.01], [3, 500, 0.05], (size(rng, 40, 500), 3)).T
    columns = {"n": moles, "T": kelvin, "V": volume, "P": 8.314462618 * moles * kelvin / volume}
    noise = errors(rng, columns, 3e-4, 0.005, "relative")
    return measure(rng, columns, law("P*V = 8.314462618*n*T"), noise=noise, step=significant(columns, 5))


def budget_shares(rng: Rng) -> Table:
    shares = 100 * rng.dirichlet(rng.uniform(2, 8, rng.integers(3, 7)), size(rng, 25, 800)).T
    columns = dict(zip(["food", "rent", "travel", "health", "leisure", "other"], shares, strict=False))
    return measure(rng, columns, law(" + ".join(columns) + " = 100"), step=pick(rng, [0.01, 0.1, 0.1]))


def invoices(rng: Rng) -> Table:
    n, tax = size(rng, 40, 1000), pick(rng, [1, 1.07, 1.19, 1.2, 1.0825])
    quantity, price = rng.integers(1, 25, n), rng.lognormal(3, 0.7, n).round(2)
    columns = {"days": rng.integers(1, 60, n), "quantity": quantity, "price": price}
    columns["total"] = tax * quantity * price
    return measure(rng, columns, law("total = k*quantity*price", k=tax), step=[0, 0, 0, 0.01])


def orientation_sensor(rng: Rng) -> Table:
    columns = dict(zip(["qw", "qx", "qy", "qz"], directions(rng, size(rng, 80), 4), strict=True))
    relation = law("qw**2 + qx**2 + qy**2 + qz**2 = 1")
    table = measure(rng, columns, relation, noise=pick(rng, [0, 1e-3]), step=pick(rng, [1e-3, 1e-4, 2**-14]))
    return with_outliers(rng, table, pick(rng, [0, 0.02]))


def resistor_power(rng: Rng) -> Table:
    ohms, volts = pick(rng, [47, 100, rng.uniform(20, 500)]), settings(rng, size(rng, 15, 150), 0.2, 12)
    columns = {"volts": volts, "amps": volts / ohms, "watts": volts**2 / ohms}
    laws = law("volts = r*amps", r=ohms), law("watts = volts*amps")
    return measure(rng, columns, *laws, noise=errors(rng, columns, 3e-4, 0.005, pick(rng, ["all", "each"])))


def cantilever(rng: Rng) -> Table:
    """The deflection along a beam under several end loads."""
    n, length, stiffness = size(rng, 40, 300), constant(rng, 0.5, 3), rng.uniform(50, 500)
    x, load = settings(rng, n, 0, length), rng.integers(1, 21, n) / 2
    columns = {"x": x, "load": load, "sag": load * x**2 * (3 * length - x) / (6 * stiffness)}
    relation = law("6*k*sag = load*x**2*(3*L - x)", k=stiffness, L=length)
    return measure(rng, columns, relation, noise=errors(rng, columns, 1e-4, 0.003, "last"))


def body_mass_index(rng: Rng) -> Table:
    n = size(rng, 100)
    height, index = rng.normal(170, 10, n), rng.lognormal(3.22, 0.17, n)
    columns = {"age": rng.integers(18, 85, n), "cm": height, "kg": index * height**2 / 1e4, "bmi": index}
    return measure(rng, columns, law("bmi*cm**2 = 10000*kg"), step=[0, 0.1, 0.1, pick(rng, [0.1, 0.01])])


def logistic_growth(rng: Rng) -> Table:
    hours = settings(rng, size(rng, 25, 300), 0, 24)
    density = rng.uniform(0.8, 2) / (1 + np.exp(-rng.uniform(0.4, 1) * (hours - rng.uniform(8, 15))))
    columns = {"hours": hours, "density": density}
    return transcendental(measure(rng, columns, noise=errors(rng, columns, 1e-3, 0.02, "last")))


def cooling_cup(rng: Rng) -> Table:
    seconds = pick(rng, [5, 10, 30]) * np.arange(size(rng, 40, 600))
    excess = rng.uniform(40, 75) * np.exp(-rng.uniform(2, 5) * seconds / seconds[-1])
    columns = {"seconds": seconds, "celsius": rng.uniform(18, 25) + excess}
    noise, step = [0, log_uniform(rng, 0.01, 0.2)], [0, pick(rng, [0.01, 0.0625, 0.1])]
    return transcendental(measure(rng, columns, noise=noise, step=step))


def production_function(rng: Rng) -> Table:
    # No exponent is near a fraction whose denominator is within the search's degree.
    alpha, beta = pick(rng, [0.29, 0.37, 0.43]), pick(rng, [0.55, 0.63, 0.71])
    capital, labour = rng.lognormal([5, 3], 0.8, (size(rng, 60, 800), 2)).T
    columns = {
        "capital": capital,
        "labour": labour,
        "output": rng.uniform(1, 5) * capital**alpha * labour**beta,
    }
    return transcendental(measure(rng, columns, noise=errors(rng, columns, 1e-3, 0.02, "relative last")))


def spectral_peak(rng: Rng) -> Table:
    centre, width = rng.uniform(400, 700), rng.uniform(2, 15)
    nm = settings(rng, size(rng, 60, 800), centre - rng.uniform(3, 5) * width, centre + 4 * width)
    counts = rng.uniform(50, 300) + log_uniform(rng, 3e3, 1e5) * np.exp(-(((nm - centre) / width) ** 2) / 2)
    noise = np.c_[np.zeros(len(nm)), np.sqrt(counts)]
    return transcendental(measure(rng, {"nm": nm, "counts": counts}, noise=noise, step=[0, 1]))


def predator_prey(rng: Rng) -> Table:
    a, b = rng.uniform(0.6, 1.5, 2)

    def rates(state: Floats, _: float) -> list[float]:
        return [a * state[0] * (1 - state[1]), b * state[1] * (state[0] - 1)]

    path = odeint(
        rates, [rng.uniform(2, 4), 1], np.linspace(0, 25, size(rng, 100, 1000)), rtol=1e-11, atol=1e-11
    )
    columns = {"prey": rng.uniform(20, 500) * path[:, 0], "predators": rng.uniform(5, 50) * path[:, 1]}
    noise = pick(rng, [0, 1]) * errors(rng, columns, 1e-4, 0.005, "all")
    return transcendental(measure(rng, columns, noise=noise))


def questionnaire(rng: Rng) -> Table:
    n = size(rng, 150, 1500)
    opinions = rng.uniform(0.3, 0.8) * rng.normal(size=n) + rng.normal(3.2, 1, (rng.integers(3, 8), n))
    return scatter(rng, {f"q{k + 1}": row.round().clip(1, 5) for k, row in enumerate(opinions)}, step=0)


def share_prices(rng: Rng) -> Table:
    n = size(rng, 120, 1500)
    returns = rng.normal(3e-4, 0.008, n) + 0.01 * rng.standard_t(4, (rng.integers(2, 5), n))
    prices = {f"p{k + 1}": rng.uniform(20, 300) * np.exp(row.cumsum()) for k, row in enumerate(returns)}
    return scatter(rng, prices, step=0.01)


def weather_station(rng: Rng) -> Table:
    day = np.arange(size(rng, 730))
    celsius = 11 - rng.uniform(6, 12) * np.cos(2 * np.pi * day / 365.25) + rng.normal(0, 3, len(day))
    humidity = (85 - 1.2 * celsius + rng.normal(0, 10, len(day))).clip(10, 100)
    columns = {"day": day, "celsius": celsius, "humidity": humidity, "hpa": rng.normal(1013, 8, len(day))}
    return scatter(rng, columns, step=[0, 0.1, 1, 0.1])


def match_statistics(rng: Rng) -> Table:
    shots = rng.poisson(rng.uniform(9, 16), size(rng, 80, 1000))
    on_target = rng.binomial(shots, 0.4)
    columns = {"shots": shots, "on_target": on_target, "goals": rng.binomial(on_target, 0.35)}
    return scatter(rng, columns | {"fouls": rng.poisson(11, len(shots))}, step=0)


def detector_hits(rng: Rng) -> Table:
    """A filled disc or ball: its boundary is a quadric, but the rows are not on it."""
    n, dimension = size(rng, 80), int(rng.integers(2, 4))
    hits = constant(rng, 5, 150) * directions(rng, n, dimension) * rng.random(n) ** (1 / dimension)
    return scatter(rng, dict(zip("xyz", hits, strict=False)))


WITH_A_LAW = (
    *(thin_lens, projectile, enzyme_rate, ideal_gas, budget_shares, invoices, orientation_sensor),
    *(resistor_power, cantilever, body_mass_index),
)
LAWLESS = (
    *(logistic_growth, cooling_cup, production_function, spectral_peak, predator_prey, questionnaire),
    *(share_prices, weather_station, match_statistics, detector_hits),
)
