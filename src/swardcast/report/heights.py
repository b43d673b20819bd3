"""Pictures of a forecast of height maps, by lead time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator

from swardcast.heights.overview import Overview
from swardcast.heights.series import HEIGHT
from swardcast.report.pictures import save

MOST_PANELS = 5
GREEN, GREY = "#2e7d32", "#d9d9d9"
# For each kind of small map: its file, its title and its colours.
KINDS = {
    "mean": ("forecast", "Forecast", "YlGn"),
    "width": ("uncertainty", "Width of the 80% range", "Purples"),
    "error": ("error", "Forecast less measured", "RdBu_r"),
}


def draw_pictures(folder: Path, overview: Overview, training: Mapping[str, Any]) -> list[Path]:
    """Write each picture that there is something to show in, and return their paths."""
    figures = {KINDS[kind][0]: _by_lead(overview, kind) for kind in overview.small}
    figures["measure-again"] = _measure_again(overview)
    if training.get("losses") or training.get("epochs"):
        figures["loss"] = _loss(training)
    paths = [folder / f"{name}.png" for name in figures]
    for path, figure in zip(paths, figures.values(), strict=True):
        save(figure, path)
    return paths


def _unit(overview: Overview) -> str:
    return "mm" if overview.maps.name == HEIGHT else overview.maps.name.replace("$", "")


def _map(panel: Axes, overview: Overview, values: np.ndarray, **style: Any) -> AxesImage:
    transform, (rows, columns) = overview.maps.grid.transform, overview.maps.grid.shape
    across = transform.c, transform.c + transform.a * columns
    down = transform.f + transform.e * rows, transform.f
    shown = panel.imshow(values, extent=(*across, *down), interpolation="nearest", **style)
    panel.set(xlim=sorted(across), ylim=sorted(down), facecolor=GREY)
    return shown


def _by_lead(overview: Overview, kind: str) -> Figure:
    _, title, colours = KINDS[kind]
    small = overview.small[kind]
    places = np.unique(np.linspace(0, len(small) - 1, MOST_PANELS).round().astype(int))
    days = [sorted(small)[at] for at in places]
    low, high = np.nanquantile([small[day] for day in days], [0.005, 0.995])
    most = max(abs(low), abs(high))
    scale = Normalize(*{"mean": (low, high), "width": (0, high), "error": (-most, most)}[kind])
    figure = Figure(figsize=(max(2.5 * len(days) + 1, 8), 6), layout="constrained")
    top, bottom = figure.subfigures(2, 1, squeeze=False)[:, 0]
    panels = top.subplots(1, len(days), squeeze=False)[0]
    dates = dict(zip(overview.leads, overview.maps.dates, strict=True))
    for panel, day in zip(panels, days, strict=True):
        shown = _map(panel, overview, small[day], cmap=colours, norm=scale)
        panel.set(xticks=[], yticks=[])
        panel.set_title(f"Day {day}: {dates[day]}", size=10)
    top.colorbar(shown, ax=list(panels), shrink=0.8, label=_unit(overview))
    figure.suptitle(title, weight="bold")
    _curve(bottom.subplots(), overview, kind)
    return figure


def _curve(panel: Axes, overview: Overview, kind: str) -> None:
    rows = [row for row in overview.rows() if kind != "error" or "rmse" in row]
    days, mean, low, high = (
        np.array([row[name] for row in rows]) for name in ("days", "mean", "low", "high")
    )
    if kind == "mean":
        panel.fill_between(days, low, high, color=GREEN, alpha=0.2, label="A cell's 80% range")
        panel.plot(days, mean, "o-", color=GREEN, label="Field mean")
    elif kind == "width":
        panel.plot(days, high - low, "o-", color="#54278f", label="Mean width")
    else:
        panel.plot(days, [row["rmse"] for row in rows], "o-", color="#b2182b", label="RMSE")
        panel.plot(days, (high - low) / 2, "--", color="grey", label="Half the 80% range")
    if kind != "mean":
        panel.set_ylim(bottom=0)
    panel.set(xlabel="Days after the last map", ylabel=_unit(overview), xlim=(0, None))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.legend(frameon=False)


def _measure_again(overview: Overview) -> Figure:
    figure = Figure(figsize=(7.5, 6.5), layout="constrained")
    panel = figure.subplots()
    shown = _map(panel, overview, overview.doubt(), cmap="Oranges")
    for rank, spot in enumerate(overview.spots(), start=1):
        ring = {"boxstyle": "circle", "facecolor": "white"}
        panel.text(spot["x"], spot["y"], str(rank), ha="center", va="center", bbox=ring)
    panel.ticklabel_format(useOffset=False, style="plain")
    panel.locator_params(nbins=5)
    label = f"Width of the 80% range over all leads, {_unit(overview)}"
    figure.colorbar(shown, shrink=0.8, label=label)
    figure.suptitle("Where measuring again would help most", weight="bold")
    return figure


def _loss(training: Mapping[str, Any]) -> Figure:
    """Return the loss in each round of a model's training, from its card."""
    figure = Figure(figsize=(7, 4), layout="constrained")
    panel = figure.subplots()
    if epochs := training.get("epochs"):
        for name in [name for name in epochs[0] if name.endswith("rmse")]:
            losses = [epoch[name] for epoch in epochs]
            panel.plot(range(1, len(epochs) + 1), losses, "o-", label=name.removesuffix("_rmse"))
        panel.set(xlabel="Epoch", ylabel="RMSE")
        panel.legend(frameon=False)
    else:
        panel.plot(training["losses"], "o-", color=GREEN)
        panel.set(xlabel="Round", ylabel="Change in negative log likelihood")
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    figure.suptitle("Training loss", weight="bold")
    return figure
