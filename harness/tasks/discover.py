"""`task=discover`: from a cloud to its components, their equations, and proofs where there is a potential."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..contracts import Cloud
from ..discovery.components import Component, find_components
from ..discovery.equations import Solver
from ..discovery.export import write_exports
from ..discovery.geometry import MIN_PATCH, Geometry
from ..discovery.proof import Claim, Verdict
from ..errors import InputError, Unavailable, require_integer, require_positive
from ..potentials.landscape import CriticalCloud, FormulaLandscape
from ..potentials.local import dimension_shares, thin_by_density
from ..running.attempt import Attempt, overall_status
from ..running.job import Job
from ..running.result import Result
from . import description, presentation
from .benchmark import answers, load_cloud

_PROVER = {"_target_": "harness.discovery.proof.Prover"}
_N_WITNESSES = 200
MAX_COLUMNS = 64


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
    ) -> None:
        self.max_degree = require_integer("task.max_degree", max_degree, 1, 30)
        self.max_monomials = require_integer("task.max_monomials", max_monomials, 2)
        self.symbolic_timeout = require_positive("task.symbolic_timeout", symbolic_timeout)
        self.figures = figures
        require_integer("task.n_points", n_points, 1)

    def load(self, job: Job) -> Cloud:
        self._started = time.perf_counter()
        cloud = load_cloud(job)
        if len(cloud.variables) > MAX_COLUMNS or len(cloud.points) < MIN_PATCH:
            raise InputError(
                f"task=discover needs at least {MIN_PATCH} points in at most {MAX_COLUMNS} columns, "
                f"not {len(cloud.points):,} in {len(cloud.variables):,}"
            )
        return cloud

    def run(self, job: Job, cloud: Cloud) -> Result:
        geometry = Geometry(cloud, np.random.default_rng(job.seed))
        regress = _Regression(job)
        max_degree = min(self.max_degree, job.config["regressor"].get("max_degree") or self.max_degree)
        components, n_omitted = find_components(
            geometry, Solver(regress, cloud.variables, max_degree, self.max_monomials)
        )
        records = [self._record(job, cloud, geometry, component) for component in components]
        findings = list({f.polynomial: f for each in components for f in description.findings(each)}.values())
        write_exports(job.folder, records)
        presentation.write_files(job.folder, findings)
        shares = dimension_shares(
            geometry.scaled, geometry.scaled[geometry.rng.permutation(len(geometry.scaled))[:2000]]
        )
        if self.figures:
            _draw(job, cloud, geometry, components, shares)

        metrics = {
            **cloud.metrics,
            "n_points": len(geometry.points),
            "n_components": len(records),
            "n_isolated_omitted": n_omitted,
            "n_proved": sum(record["proved"] for record in records),
            "n_found": len(findings),
            "dimension": max((component.dimension for component in components), default=0),
            "unassigned_share": 1 - sum(len(each.members) for each in components) / len(geometry.points),
            "fit_seconds": sum(attempt.seconds for attempt in regress.attempts),
            "discover_seconds": time.perf_counter() - self._started,
        }
        fields = {
            "variables": list(cloud.variables),
            "polynomials": [presentation.entry(finding) for finding in findings],
            "components": records,
            "local_pca": {str(k): share.tolist() for k, share in shares.items()},
        }
        row = {
            "components": str(len(records)),
            "dimensions": " ".join(str(each.dimension) for each in components[:8]),
            "proved": str(metrics["n_proved"]),
            "time": presentation.seconds(metrics["discover_seconds"]),
        }
        survey = cloud.survey if isinstance(cloud, CriticalCloud) else None
        curves = {"descent_loss": survey.losses.tolist()} if survey else {}
        summary = description.summary(components, records, metrics)
        return Result(*overall_status(regress.attempts), metrics, fields, summary, row, curves)

    def _record(self, job: Job, cloud: Cloud, geometry: Geometry, component: Component) -> dict[str, Any]:
        verdict = self._prove(job, cloud, geometry, component)
        record = description.describe(geometry, component, verdict)
        if isinstance(cloud, CriticalCloud) and cloud.physics and cloud.survey:
            points = geometry.points[component.members]
            record["physics"] = description.describe_physics(cloud.physics, cloud.landscape, points, verdict)
        return record

    def _prove(self, job: Job, cloud: Cloud, geometry: Geometry, component: Component) -> Verdict:
        equations = component.equations
        if not equations.cut_out:
            return Verdict(False, "its equations are incomplete")
        # Witnesses from all over the component, not only from the patch that gave the equations.
        rows = geometry.generic(component.members, component.patch)
        rows = rows[thin_by_density(geometry.scaled[rows], _N_WITNESSES, geometry.rng)]
        error = max([*equations.errors, 1e-9]) * equations.units
        claim = Claim(
            equations.polynomials, cloud.variables, component.dimension, geometry.points[rows], error
        )
        if isinstance(cloud, CriticalCloud) and isinstance(cloud.landscape, FormulaLandscape):
            loci = {
                locus.corank: geometry.points[locus.rows[:_N_WITNESSES]]
                for locus in component.loci
                if locus.dimension == component.dimension - 1
            }
            claim = replace(claim, landscape=cloud.landscape, physics=cloud.physics, loci=loci)
        (attempt,) = replace(job, timeout=self.symbolic_timeout).attempts(_PROVER, "prove", claim, repeats=1)
        if attempt.status == "ok":
            return attempt.value
        if attempt.reported:
            return attempt.reported[-1][1]
        if attempt.status == "timeout":
            return Verdict(False, f"solving took more than task.symbolic_timeout={self.symbolic_timeout:g} s")
        return Verdict(False, f"solving failed ({attempt.message})")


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


def _draw(job: Job, cloud: Cloud, geometry: Geometry, components: Sequence[Component], shares: Any) -> None:
    from ..discovery import figures

    points, names = geometry.points, list(cloud.variables)
    if isinstance(cloud, CriticalCloud) and cloud.survey:
        figures.draw_descent(job.folder, cloud.survey)
        points = cloud.landscape.to_fields(points)
        names = [f"log {name}" if name in cloud.landscape.exponentiated else name for name in names]
    labels = np.zeros(len(points), np.int64)
    for number, component in enumerate(components, 1):
        labels[component.members] = number
    figures.draw_corner(job.folder, points, names)
    figures.draw_dimensions(job.folder, shares, geometry.coranks)
    figures.draw_clusters(job.folder, points, names, labels)
