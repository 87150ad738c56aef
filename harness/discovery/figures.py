"""The paper's pictures (its figs. 2 to 6), as PNG files that the run logs."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..arrays import Floats, Integers
from ..potentials.cloud import Survey

_MAX_CORNER = 13
_MAX_SCATTER = 6000
_MAX_LABELLED = 8


def draw_descent(folder: Path, survey: Survey) -> None:
    figure, axes = _single("step", "sum of squared gradients", "Convergence of the first batch of starts")
    axes.semilogy(np.maximum(survey.losses, 1e-40))
    figure.savefig(folder / "convergence.png")

    figure, axes = _single("log10 |grad V| at the end", "starts", "Gradients after the descent")
    norms = survey.gradient_norms[np.isfinite(survey.gradient_norms)]
    axes.hist(np.log10(norms.astype(float).clip(1e-20)), bins=60, log=True)
    figure.savefig(folder / "gradients.png")


def draw_dimensions(folder: Path, shares: Mapping[int, Floats], coranks: Integers | None) -> None:
    figure, axes = _single("dimension", "share of points", "Local PCA, 99% of the variance")
    for k, share in shares.items():
        axes.plot(share, marker="o", label=f"k = {k}")
    if coranks is not None:
        counts = np.bincount(coranks)
        axes.bar(range(len(counts)), counts / len(coranks), color="0.85", label="Hessian corank")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    figure.savefig(folder / "dimensions.png")


def draw_corner(folder: Path, points: Floats, names: Sequence[str]) -> None:
    """All panels go into one image, since an axes object for each would take seconds."""
    size, bins, pitch = min(len(names), _MAX_CORNER), 60, 66
    ranges = [_range(column) for column in points.T[:size]]
    cells = [
        np.floor((x - low) / (high - low) * bins) for x, (low, high) in zip(points.T, ranges, strict=False)
    ]
    inside = np.all([(cell >= 0) & (cell < bins) for cell in cells], axis=0)
    cells = [cell[inside].astype(int) for cell in cells]
    image = np.zeros((size * pitch, size * pitch))
    side = 2.5 + 0.9 * size
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.add_subplot(title="Projections and histograms", frame_on=False)
    for column, row in combinations(range(size), 2):
        counts = np.bincount(cells[row] * bins + cells[column], minlength=bins**2).reshape(bins, bins)
        image[row * pitch :, column * pitch :][:bins, :bins] = counts[::-1]
    for index, cell in enumerate(cells):
        counts, corner = np.bincount(cell, minlength=bins), index * pitch
        axes.fill_between(
            corner + np.arange(bins),
            corner + bins,
            corner + bins * (1 - counts / max(counts.max(), 1)),
            step="mid",
            color="C0",
        )
    axes.imshow(np.ma.masked_equal(image, 0), norm=LogNorm(1, max(image.max(), 2)), interpolation="nearest")
    labels = [
        f"{_plain(name)}\n{low:.2g} to {high:.2g}" for name, (low, high) in zip(names, ranges, strict=False)
    ]
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(np.arange(size) * pitch + bins / 2, labels, fontsize=8)
    figure.savefig(folder / "corner.png")


def draw_clusters(folder: Path, points: Floats, names: Sequence[str], labels: Integers) -> None:
    """`labels` numbers each point's component from 1, with 0 for none."""
    padded = np.pad(points, ((0, 0), (0, max(3 - len(names), 0))))
    titles = [*map(_plain, names), "", ""]
    varying = np.argsort(padded.std(axis=0) < 1e-9, kind="stable")[
        : max((padded.std(axis=0) >= 1e-9).sum(), 3)
    ]
    views = list(dict.fromkeys([tuple(varying[:3]), tuple(varying[-3:])]))
    figure = Figure(figsize=(6.5 * len(views), 6), layout="constrained")
    groups = np.minimum(labels, _MAX_LABELLED + 1)
    for position, view in enumerate(views, 1):
        axes: Any = figure.add_subplot(1, len(views), position, projection="3d")
        for group in np.unique(groups).tolist():
            rows = padded[groups == group][:_MAX_SCATTER]
            name = f"component {group}" if 0 < group <= _MAX_LABELLED else "others" if group else "unassigned"
            size = 8 if np.ptp(rows, axis=0).max() < 1e-3 else 1.5
            colour = f"C{group - 1}" if group else "gold"
            axes.plot(*rows[:, view].T, "o", markersize=size, markeredgewidth=0, color=colour, label=name)
        for axis, column in zip("xyz", view, strict=True):
            axes.set(**{f"{axis}label": titles[column], f"{axis}lim": _range(padded[:, column])})
    for handle in axes.legend().legend_handles:
        handle.set_markersize(6)
    figure.savefig(folder / "clusters.png")


def _single(x_label: str, y_label: str, title: str) -> tuple[Figure, Any]:
    figure = Figure(figsize=(6.4, 4.4))
    return figure, figure.add_subplot(xlabel=x_label, ylabel=y_label, title=title)


def _range(values: Floats) -> tuple[float, float]:
    low, high = np.quantile(values, [0.001, 0.999])
    margin = 0.02 * (high - low) if high - low > 1e-9 * max(abs(high), 1) else max(abs(high), 1)
    return low - margin, high + margin


def _plain(name: str) -> str:
    """Matplotlib reads text between dollar signs as mathematics."""
    return name.replace("$", r"\$")
