"""Kinds of table, with and without a law, that took no part in developing the model."""

import numpy as np
from scipy import special

from .draws import Rng, constant, log_uniform, pick, settings, signed, size
from .misfit import best_fit, exponents_up_to
from .table import Ambiguous, Table, errors, law, measure, scatter, significant, transcendental, with_outliers


def _needs(degree: int, table: Table) -> Table:
    """Keep a table only if every polynomial below this degree plainly fails to fit it."""
    rivals = exponents_up_to(table.clean.shape[1], degree - 1)
    if best_fit(table.clean, table.sigma, rivals)[0] < 256 + len(table.clean):
        raise Ambiguous
    return table


def alkane_series(rng: Rng) -> Table:
    carbon = np.sort(rng.choice(np.arange(1, 21), size(rng, 5, 14), replace=False))
    columns = {"carbon": carbon, "hydrogen": 2 * carbon + 2, "mass": 14.027 * carbon + 2.016}
    laws = law("hydrogen = 2*carbon + 2"), law("mass = 12.011*carbon + 1.008*hydrogen")
    return measure(rng, columns, *laws, step=[0, 0, pick(rng, [0.001, 0.01, 0.1])])


def taxi_fares(rng: Rng) -> Table:
    km, (flag, a, b) = rng.gamma(2, 3, n := size(rng, 40)), rng.uniform([2, 1, 0.2], [5, 3, 0.7]).round(2)
    minutes = 2 + km * rng.lognormal(0.9, 0.4, n)
    columns = {"hour": rng.integers(0, 24, n), "km": km, "minutes": minutes}
    columns["fare"] = flag + a * km + b * minutes
    relation = law("fare = c + a*km + b*minutes", a=a, b=b, c=flag)
    table = measure(rng, columns, relation, step=[0, 0.1, pick(rng, [0.1, 1]), pick(rng, [0.01, 0.2])])
    return with_outliers(rng, table, rng.uniform(0, 0.1))


def wheatstone_bridge(rng: Rng) -> Table:
    (a, b, c, d), supply = rng.uniform(100, 1000, (4, size(rng, 120, 800))).round(), pick(rng, [3.3, 5, 10])
    columns = {"r1": a, "r2": b, "r3": c, "r4": d, "volts": supply * (b / (a + b) - d / (c + d))}
    relation = law("volts*(r1 + r2)*(r3 + r4) = s*(r2*r3 - r1*r4)", s=supply)
    return _needs(3, measure(rng, columns, relation, noise=errors(rng, columns, 1e-4, 0.005, "last")))


def glider_collisions(rng: Rng) -> Table:
    """Restitution and the conservation of momentum, on an air track."""
    m1, m2, u1, u2 = rng.uniform([150, 150, 0.2, -0.8], [600, 600, 1, 0.1], (size(rng, 50, 400), 4)).T
    e = pick(rng, [1, constant(rng, 0.5, 0.95)])
    kick = (1 + e) * (u1 - u2) / (m1 + m2)
    columns = {"m1": m1, "m2": m2, "u1": u1, "u2": u2, "v1": u1 - m2 * kick, "v2": u2 + m1 * kick}
    laws = law("v2 - v1 = e*(u1 - u2)", e=e), law("m1*u1 + m2*u2 = m1*v1 + m2*v2")
    noise = log_uniform(rng, 5e-4, 0.006) * np.array([0, 0, 1, 1, 1, 1])
    return measure(rng, columns, *laws, noise=noise, step=[0.1, 0.1, 0.001, 0.001, 0.001, 0.001])


def beacon_ranges(rng: Rng) -> Table:
    """Distances to three corners of a hall. The position on the floor is not recorded."""
    w, h = constant(rng, 8, 20), constant(rng, 8, 20)
    x, y = rng.uniform(0, [w, h], (size(rng, 200), 2)).T
    columns = {"a": np.hypot(x, y), "b": np.hypot(x - w, y), "c": np.hypot(x, y - h)}
    relation = law("((a**2 - b**2 + w**2)/w)**2 + ((a**2 - c**2 + h**2)/h)**2 = 4*a**2", w=w, h=h)
    table = _needs(4, measure(rng, columns, relation, noise=log_uniform(rng, 0.002, 0.03), step=0.001))
    return with_outliers(rng, table, pick(rng, [0, 0, 0.03]))


def classifier_scores(rng: Rng) -> Table:
    precision, recall = rng.beta(rng.uniform(3, 8), 2.5, (2, n := size(rng, 20, 400)))
    columns = {"run": np.arange(1, n + 1), "precision": precision, "recall": recall}
    columns["f1"] = 2 * precision * recall / (precision + recall)
    relation = law("f1*(precision + recall) = 2*precision*recall")
    return measure(rng, columns, relation, step=pick(rng, [1e-3, 1e-4, 0]) * np.array([0, 1, 1, 1]))


def power_sum_trace(rng: Rng) -> Table:
    """A loop that adds up powers of its counter, sampled under several bounds."""
    power, bound = int(rng.integers(2, 6)), rng.integers(10, 60, size(rng, 120, 600))
    i = rng.integers(0, bound + 1)
    sums = {2: "6*total = i*(i+1)*(2*i+1)", 4: "30*total = i*(i+1)*(2*i+1)*(3*i**2 + 3*i - 1)"}
    sums |= {3: "4*total = (i*(i+1))**2", 5: "12*total = (i*(i+1))**2*(2*i**2 + 2*i - 1)"}
    columns = {"bound": bound, "i": i, "total": np.cumsum(np.arange(60) ** power)[i]}
    return measure(rng, columns, law(sums[power]))


def weir_gauging(rng: Rng) -> Table:
    """The flow over a V-notch grows as the head to the power 5/2."""
    head, k = np.geomspace(0.03, rng.uniform(0.3, 0.6), size(rng, 30, 250)).round(4), constant(rng, 500, 1400)
    columns = {"head": head, "flow": k * head**2.5}
    noise = errors(rng, columns, 1e-4, 0.003, "relative last")
    return _needs(3, measure(rng, columns, law("flow**2 = k**2*head**5", k=k), noise=noise))


def principal_stresses(rng: Rng) -> Table:
    sx, sy, shear = rng.normal([signed(rng, 20, 150), 30, 0], [60, 40, 25], (n := size(rng, 60), 3)).T
    mean, radius = (sx + sy) / 2, np.hypot((sx - sy) / 2, shear)
    columns = {"sx": sx, "sy": sy, "shear": shear, "s1": mean + radius, "s2": mean - radius}
    step = np.c_[np.zeros(n), significant(columns, pick(rng, [4, 5, 7]))]
    laws = law("s1 + s2 = sx + sy"), law("s1*s2 = sx*sy - shear**2")
    return measure(rng, {"node": 10001 + np.arange(n), **columns}, *laws, step=step)


def mark_recapture(rng: Rng) -> Table:
    """Chapman's estimate of the fish in each lake."""
    marked, caught = rng.integers(40, 400, (2, n := size(rng, 40, 400)))
    both = rng.binomial(np.minimum(marked, caught), rng.uniform(0.15, 0.6, n))
    columns = {"hectares": rng.lognormal(3, 0.6, n).round(1), "marked": marked, "caught": caught}
    columns |= {"both": both, "fish": (marked + 1) * (caught + 1) / (both + 1) - 1}
    relation = law("(fish + 1)*(both + 1) = (marked + 1)*(caught + 1)")
    return measure(rng, columns, relation, step=[0, 0, 0, 0, pick(rng, [1, 0.1])])


def initial_rates(rng: Rng) -> Table:
    """Bromate and bromide in acid: a reaction of the fourth order, indifferent to the salt."""
    a, b, acid, salt = rng.uniform(0.02, [0.1, 0.3, 0.2, 0.5], (size(rng, 80, 500), 4)).T.round(3)
    k = constant(rng, 1, 9)
    columns = {"bromate": a, "bromide": b, "acid": acid, "salt": salt, "rate": k * a * b * acid**2}
    noise = errors(rng, columns, 1e-3, 0.02, "relative last")
    return _needs(4, measure(rng, columns, law("rate = k*bromate*bromide*acid**2", k=k), noise=noise))


def pressure_transducer(rng: Rng) -> Table:
    """The counts of a 24-bit converter, whose gain and zero both drift with the temperature."""
    hpa, celsius = rng.uniform([700, -20], [1100, 60], (size(rng, 30, 600), 2)).T.round(1)
    zero, a, b, c = rng.uniform(4e6, 8e6), constant(rng, 1500, 4000), signed(rng, 2, 9), signed(rng, 300, 900)
    columns = {"hpa": hpa, "celsius": celsius, "counts": zero + (a + b * celsius) * hpa + c * celsius}
    relation = law("counts = z + (a + b*celsius)*hpa + c*celsius", z=zero, a=a, b=b, c=c)
    return measure(rng, columns, relation, noise=[0, 0, log_uniform(rng, 20, 1000)], step=[0, 0, 1])


def hanging_chain(rng: Rng) -> Table:
    a = constant(rng, 2, 30)
    x = settings(rng, size(rng, 25, 400), -a * rng.uniform(1, 2.5), a * rng.uniform(1.5, 3))
    columns = {"chainage": x + pick(rng, [100, 2400]), "level": rng.uniform(50, 400) + a * np.cosh(x / a)}
    noise = pick(rng, [0, 1, 1]) * errors(rng, columns, 1e-4, 0.003, "common")
    return transcendental(measure(rng, columns, noise=noise))


def slit_diffraction(rng: Rng) -> Table:
    # The field, not the intensity, whose faint side lobes would pass for a constant.
    lobe = rng.uniform(2, 9)
    mm = settings(rng, size(rng, 50, 1000), -lobe * rng.uniform(1.5, 3), lobe * rng.uniform(1.5, 3))
    columns = {"mm": mm + rng.integers(20, 40), "field": constant(rng, 1, 9) * np.sinc(mm / lobe)}
    return transcendental(measure(rng, columns, noise=errors(rng, columns, 3e-4, 0.02, "last")))


def oral_dose(rng: Rng) -> Table:
    hours, uptake = np.geomspace(0.1, pick(rng, [12, 24]), size(rng, 14, 60)).round(2), rng.uniform(0.8, 2.5)
    plasma = log_uniform(rng, 5, 500) * (np.exp(-rng.uniform(0.1, 0.3) * hours) - np.exp(-uptake * hours))
    columns = {"hours": hours, "plasma": plasma}
    return transcendental(measure(rng, columns, noise=errors(rng, columns, 1e-3, 0.02, "relative last")))


def sun_elevation(rng: Rng) -> Table:
    day, hour = rng.integers(1, 366, n := size(rng, 80, 1500)), rng.uniform(4, 20, n).round(2)
    site, tilt = np.radians(rng.uniform(30, 60)), -0.4091 * np.cos(2 * np.pi * (day + 10) / 365)
    sine = np.sin(site) * np.sin(tilt) - np.cos(site) * np.cos(tilt) * np.cos(np.pi * hour / 12)
    columns = {"day": day, "hour": hour, "degrees": np.degrees(np.arcsin(sine))}
    return transcendental(measure(rng, columns, step=[0, 0, pick(rng, [0, 0.001, 0.1])]))


def heat_exchanger(rng: Rng) -> Table:
    ntu, ratio = rng.uniform([0.1, 0.05], [rng.uniform(3, 6), 0.95], (size(rng, 60, 800), 2)).T.round(3)
    decay = np.exp(-ntu * (1 - ratio))
    columns = {"ntu": ntu, "ratio": ratio, "effectiveness": (1 - decay) / (1 - ratio * decay)}
    noise = pick(rng, [0, 1]) * errors(rng, columns, 1e-4, 0.003, "last")
    return transcendental(measure(rng, columns, noise=noise))


def transition_curve(rng: Rng) -> Table:
    """A clothoid on a slip road, staked out in grid coordinates."""
    north, east = special.fresnel(np.linspace(0, rng.uniform(1.1, 1.8), size(rng, 30, 500)))
    path = rng.uniform(80, 300) * np.exp(2j * np.pi * rng.random()) * (east + 1j * north)
    columns = {"east": rng.uniform(2e5, 7e5) + path.real, "north": rng.uniform(4e6, 6e6) + path.imag}
    return transcendental(measure(rng, columns, noise=pick(rng, [0, 0.005, 0.03]), step=0.001))


def tide_gauge(rng: Rng) -> Table:
    hours = np.arange(size(rng, 100, 1000)) * pick(rng, [0.25, 0.5])
    phases = 2 * np.pi * (hours[:, None] / [12.4206, 12, 23.9345, 25.8193] + rng.random(4))
    metres = 3 + np.cos(phases) @ (rng.uniform(0.5, 1.5, 4) * [1.2, 0.4, 0.25, 0.15])
    columns = {"time": rng.integers(1.5e9, 1.8e9) + 3600 * hours, "metres": metres}
    return transcendental(measure(rng, columns, noise=[0, log_uniform(rng, 0.002, 0.04)], step=[0, 0.001]))


def help_desk(rng: Rng) -> Table:
    """A queue: each wait follows from the row before, and not from its own row."""
    gap, service = rng.exponential([60, rng.uniform(40, 55)], (size(rng, 100), 2)).T
    backlog = np.r_[0, np.cumsum(service[:-1] - gap[1:])]
    columns = {"arrival": gap.cumsum(), "service": service, "wait": backlog - np.minimum.accumulate(backlog)}
    return scatter(rng, columns, step=pick(rng, [1, 0.01]))


def motor_policies(rng: Rng) -> Table:
    # Claims are common in every category, so no product of the columns is nearly always zero.
    age, zone, garage = rng.integers([18, 1, 0], [85, 5, 2], (n := size(rng, 300), 3)).T
    risk = (0.8 + 0.2 * zone - 0.2 * garage) * (1 + np.exp((18 - age) / 10))
    columns = {"age": age, "zone": zone, "garage": garage, "claims": rng.poisson(risk)}
    return scatter(rng, columns | {"premium": 300 * risk * rng.lognormal(0, 0.3, n)}, step=[0, 0, 0, 0, 0.01])


def star_catalogue(rng: Rng) -> Table:
    """Dwarfs and giants, with a spread of luminosity at every colour."""
    colour, parsecs = rng.gamma(6, 0.12, n := size(rng, 60)), 200 * rng.random(n) ** (1 / 3)
    absolute = np.where(rng.random(n) < 0.25, 0.7, 1 + 5 * colour) + rng.normal(0, 0.9, n)
    columns = {"colour": colour, "parallax": 1000 / parsecs, "vmag": absolute + 5 * np.log10(parsecs / 10)}
    return scatter(rng, columns | {"motion": rng.rayleigh(6000, n) / parsecs}, step=[0.001, 0.01, 0.01, 0.1])


def fertiliser_plots(rng: Rng) -> Table:
    block, dose = np.indices((rng.integers(3, 7), rng.integers(4, 9), rng.integers(2, 5))).reshape(3, -1)[:2]
    # The plots differ about as much as the doses make them, so no curve through the means is a law.
    tonnes = 8 - 3 * np.exp(-dose / 2) + rng.normal(0, 0.3, 6)[block] + rng.normal(0, 0.9, len(dose))
    return scatter(rng, {"block": block + 1, "nitrogen": 40 * dose, "tonnes": tonnes}, step=[0, 0, 0.01])


def country_indicators(rng: Rng) -> Table:
    wealth, own = rng.normal(size=(n := size(rng, 8, 190))), rng.normal(0, rng.uniform(0.6, 1), (4, n))
    gdp, life, births, urban = wealth + own
    columns = {"gdp": 9000 * np.exp(0.8 * gdp), "life": 50 + 35 * special.expit(0.6 + life)}
    columns |= {"births": 1 + 1.4 * np.exp(-births / 2), "urban": 100 * special.expit(0.7 * urban)}
    return scatter(rng, dict(list(columns.items())[: rng.integers(2, 5)]))


WITH_A_LAW = (
    *(alkane_series, taxi_fares, wheatstone_bridge, glider_collisions, beacon_ranges, classifier_scores),
    *(power_sum_trace, weir_gauging, principal_stresses, mark_recapture, initial_rates, pressure_transducer),
)
LAWLESS = (
    *(hanging_chain, slit_diffraction, oral_dose, sun_elevation, heat_exchanger, transition_curve),
    *(tide_gauge, help_desk, motor_policies, star_catalogue, fertiliser_plots, country_indicators),
)
