"""`task=discover`: from a cloud to its components, their equations, and proofs where there is a potential."""

import time
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Floats, Integers
from ..contracts import Cloud
from ..discovery.census import Census, unseen_classes
from ..discovery.components import Component, find_components
from ..discovery.equations import Solver
from ..discovery.exact_points import Recognised, recognise, recognise_deeply
from ..discovery.export import write_exports
from ..discovery.geometry import MIN_PATCH, Geometry
from ..discovery.proof import Claim, Verdict
from ..discovery.vacua import Vacuum, columns_at
from ..errors import InputError, Unavailable, require_integer, require_positive
from ..potentials.cloud import CriticalCloud
from ..potentials.landscape import FormulaLandscape
from ..potentials.local import dimension_shares
from ..running.attempt import Attempt, overall_status
from ..running.job import Job
from ..running.plugins import build_plugin
from ..running.result import Result
from . import description, presentation, summary
from .benchmark import answers

_PROVER = {"_target_": "harness.discovery.proof.Prover"}
_N_WITNESSES = 200
# Of `symbolic_timeout`, for minimal polynomials of high degree.
_DEEP_SHARE = 0.25
MAX_COLUMNS = 100


@dataclass(frozen=True, repr=False)
class Discovery:
    components: list[SimpleNamespace]
    metrics: dict[str, float]
    summary: str
    status: str
    message: str
    points: Floats
    labels: Integers
    """The number of each point's component, from 1, or 0 for none."""
    scaled: Floats
    """The points where distances are measured."""
    coranks: Integers | None

    def __repr__(self) -> str:
        return self.summary


class Discover:
    problem_group = "dataset"
    method_group = "regressor"

    def __init__(
        self,
        max_degree: int = 6,
        max_monomials: int = 500,
        symbolic_timeout: float = 120.0,
        figures: bool = True,
        n_points: int = 100_000,
        search_timeout: float = 50.0,
    ) -> None:
        self.max_degree = require_integer("task.max_degree", max_degree, 1, 30)
        self.max_monomials = require_integer("task.max_monomials", max_monomials, 2)
        self.symbolic_timeout = require_positive("task.symbolic_timeout", symbolic_timeout)
        self.search_timeout = require_positive("task.search_timeout", search_timeout)
        self.figures = figures
        require_integer("task.n_points", n_points, 1)
        self._started = time.perf_counter()

    def load(self, job: Job) -> Cloud:
        return self.cloud_of(build_plugin(job.config["dataset"]))

    def cloud_of(self, dataset: Any) -> Cloud:
        if hasattr(dataset, "explore"):
            cloud = dataset.explore(self.search_timeout)
        else:
            cloud = dataset if isinstance(dataset, Cloud) else dataset.generate()
        too_few = len(cloud.points) < MIN_PATCH and not getattr(cloud, "survey", None)
        if len(cloud.variables) > MAX_COLUMNS or too_few:
            raise InputError(
                f"task=discover needs at least {MIN_PATCH} points in at most {MAX_COLUMNS} columns, "
                f"not {len(cloud.points):,} in {len(cloud.variables):,}"
            )
        return cloud

    def run(self, job: Job, cloud: Cloud) -> Result:
        found: Any = self.find(job, cloud)
        records = [description.plain(vars(each)) for each in found.components]
        findings = list({f.polynomial: f for each in found.components for f in each._findings}.values())
        write_exports(job.folder, records)
        presentation.write_files(job.folder, findings)
        rows = np.random.default_rng(job.seed).permutation(len(found.scaled))
        # Each centre costs an eigenproblem of the points' size.
        shares = dimension_shares(
            found.scaled, found.scaled[rows[: min(2000, 400_000 // len(found.scaled.T) ** 2)]]
        )
        if self.figures:
            _draw(job, cloud, found, shares)
        fields = {
            "variables": list(cloud.variables),
            "polynomials": [presentation.entry(finding) for finding in findings],
            "components": records,
            "local_pca": {str(k): share.tolist() for k, share in shares.items()},
        }
        row = {
            "components": str(len(records)),
            "dimensions": " ".join(str(each["dimension"]) for each in records[:8]),
            "proved": str(found.metrics["n_proved"]),
            "time": presentation.seconds(found.metrics["discover_seconds"]),
        }
        survey = getattr(cloud, "survey", None)
        curves = {"descent_loss": survey.losses.tolist()} if survey else {}
        return Result(found.status, found.message, found.metrics, fields, found.summary, row, curves)

    def find(self, job: Job, cloud: Cloud) -> Discovery:
        rng, regress = np.random.default_rng(job.seed), _Regression(job)
        max_degree = min(self.max_degree, job.config["regressor"].get("max_degree") or self.max_degree)
        solver, metrics = (
            Solver(regress, cloud.variables, max_degree, self.max_monomials),
            dict(cloud.metrics),
        )
        components: Any
        if isinstance(cloud, CriticalCloud) and cloud.survey:
            census = Census(cloud, cloud.survey, solver, rng)
            components, points, coranks = census.classes(), cloud.survey.points, census.coranks
            scaled, counted = census.fields / cloud.space.half_widths, ~(census.refuted | cloud.survey.rough)
            records = self._vacua(job, cloud, census, components)
            metrics |= {
                "n_refuted": int(census.refuted.sum()),
                "n_certified": sum(record["verdict"] == "certified" for record in records),
                "n_unseen": unseen_classes(components),
            }
        else:
            geometry = Geometry(cloud, rng)
            components, points, coranks = find_components(geometry, solver), geometry.points, None
            scaled, counted = geometry.scaled, np.ones(len(points), bool)
            verdicts = [self._prove(job, _claim(cloud, each, points[each.members])) for each in components]
            records = list(map(description.describe, components, verdicts))
        labels = np.zeros(len(points), np.int64)
        for number, component in enumerate(components, 1):
            labels[component.members] = number
        shares = np.bincount(labels[counted | (labels > 0)], minlength=len(records) + 1)
        shares = shares / max(shares.sum(), 1)
        found = [
            SimpleNamespace(**record, share=share)
            for record, share in zip(records, shares[1:].tolist(), strict=True)
        ]
        metrics |= {
            "n_points": len(points),
            "n_components": len(found),
            "n_proved": sum(each.proved for each in found),
            "n_found": len({polynomial for each in found for polynomial in each.polynomials}),
            "dimension": max((each.dimension for each in found), default=0),
            "unassigned_share": float(shares[0]),
            "fit_seconds": sum(attempt.seconds for attempt in regress.attempts),
            "discover_seconds": time.perf_counter() - self._started,
        }
        text = summary.summary(found, metrics, getattr(cloud, "notes", ()))
        return Discovery(
            found, metrics, text, *overall_status(regress.attempts), points, labels, scaled, coranks
        )

    def _vacua(
        self, job: Job, cloud: CriticalCloud, census: Census, vacua: list[Vacuum]
    ) -> list[dict[str, Any]]:
        """Isolated points share one time limit, the lowest first, since there may be thousands."""
        exact, verdicts, spent = [], [], 0.0
        for vacuum in vacua:
            began, in_time = time.perf_counter(), vacuum.dimension or spent < self.symbolic_timeout
            exact.append(recognise(census.refiner, vacuum) if in_time else Recognised())
            claim = _vacuum_claim(cloud, census, vacuum, exact[-1])
            verdicts.append(self._prove(job, claim) if in_time else self._too_slow)
            spent += (time.perf_counter() - began) * (not vacuum.dimension)
        deadline = time.perf_counter() + _DEEP_SHARE * self.symbolic_timeout
        for vacuum, found in zip(vacua, exact, strict=True):
            if time.perf_counter() < deadline:
                recognise_deeply(census.refiner, vacuum, found)
        return [
            description.describe_vacuum(cloud, census, *each)
            for each in zip(vacua, verdicts, exact, strict=True)
        ]

    @property
    def _too_slow(self) -> Verdict:
        return Verdict(False, f"solving took more than task.symbolic_timeout={self.symbolic_timeout:g} s")

    def _prove(self, job: Job, claim: Claim | str) -> Verdict:
        """In place of a claim there may be the reason why there is none."""
        if isinstance(claim, str):
            return Verdict(False, claim)
        (attempt,) = replace(job, timeout=self.symbolic_timeout).attempts(_PROVER, "prove", claim, repeats=1)
        if attempt.status == "ok":
            return attempt.value
        if attempt.reported:
            return attempt.reported[-1][1]
        return (
            self._too_slow
            if attempt.status == "timeout"
            else Verdict(False, f"solving failed ({attempt.message})")
        )


def _claim(cloud: Cloud, component: Component, points: Floats) -> Claim | str:
    equations = component.equations
    if not equations.cut_out:
        return "its equations are incomplete"
    error = max([*equations.errors, 1e-9]) * equations.units
    witnesses = points[:: 1 + len(points) // _N_WITNESSES]
    claim = Claim(equations.polynomials, cloud.variables, component.dimension, witnesses, error)
    if isinstance(cloud, CriticalCloud) and isinstance(cloud.landscape, FormulaLandscape):
        return replace(claim, landscape=cloud.landscape, physics=cloud.physics)
    return claim


def _vacuum_claim(cloud: CriticalCloud, census: Census, vacuum: Vacuum, exact: Recognised) -> Claim | str:
    points = vacuum.equations.points
    if isinstance(claim := _claim(cloud, vacuum, points[vacuum.equations.holds_at(points)]), str):
        return claim
    numbers = [each for each in exact.coordinates if each]
    if not vacuum.dimension and len(numbers) < len(cloud.variables):
        return "not all its coordinates were recognised"
    loci = {
        locus.corank: cloud.landscape.to_columns(census.fields[locus.rows[:_N_WITNESSES]])
        for locus in vacuum.loci
        if locus.dimension == vacuum.dimension - 1
    }
    refined = [each.str(vacuum.point.digits + 5) for each in columns_at(cloud.landscape, vacuum.point)]
    return replace(claim, loci=loci, refined=refined, numbers=numbers)


class _Regression:
    """Runs the job's regressor in its workers, and keeps each attempt for the job's status."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.attempts: list[Attempt] = []

    def __call__(self, points: pd.DataFrame, degree: int) -> list[Any] | None:
        config = self._job.config["regressor"]
        if "max_degree" in config:
            config = {**config, "max_degree": degree}
        elif degree > 1:
            return None
        attempts = self._job.attempts(config, "fit", points)
        if attempts[0].status == "unavailable":
            raise Unavailable(attempts[0].message)
        if attempts[0].refused:
            if degree == 1:
                raise InputError(attempts[0].message)
            return None
        found = [item for attempt in attempts for item in answers(attempt)]
        self.attempts += attempts
        return found


def _draw(job: Job, cloud: Cloud, found: Discovery, shares: Any) -> None:
    from ..discovery import figures

    points, names = found.points, list(cloud.variables)
    if isinstance(cloud, CriticalCloud) and cloud.survey:
        figures.draw_descent(job.folder, cloud.survey)
        points = cloud.landscape.to_fields(points)
        names = [f"log {name}" if name in cloud.landscape.exponentiated else name for name in names]
    figures.draw_corner(job.folder, points, names)
    figures.draw_dimensions(job.folder, shares, found.coranks)
    figures.draw_clusters(job.folder, points, names, found.labels)
