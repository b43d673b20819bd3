"""A picture of the height maps of some flights."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from swardcast.heights.series import Maps
from swardcast.report.heights import GREY
from swardcast.report.pictures import save

MOST_PANELS, MOST_PIXELS = 6, 1200


def draw_survey(path: Path, maps: Maps) -> None:
    """Draw the latest maps on one scale. Missing cells are grey."""
    maps = maps[-MOST_PANELS:]
    step = max(maps.grid.shape) // MOST_PIXELS + 1
    small = [each[::step, ::step].copy() for each in maps.values]
    top = max(float(np.nanquantile(small, 0.99)), 10)
    x, y, half = maps.grid.x, maps.grid.y, maps.grid.transform.a / 2
    edges = x[0] - half, x[-1] + half, y[-1] - half, y[0] + half
    columns, rows = min(len(maps), 3), -(-len(maps) // 3)
    side = 7 if columns == 1 else 4.2
    figure = Figure(figsize=(side * columns + 1.2, side * rows), layout="constrained")
    for at, (day, values) in enumerate(zip(maps.dates, small, strict=True), start=1):
        panel = figure.add_subplot(rows, columns, at, facecolor=GREY, title=str(day))
        shown = panel.imshow(
            values, "YlGn", vmin=0, vmax=top, extent=edges, interpolation="nearest"
        )
        panel.ticklabel_format(useOffset=False, style="plain")
        panel.locator_params(nbins=4)
    figure.colorbar(shown, ax=figure.axes, shrink=0.7, extend="max", label="mm")
    figure.suptitle("Sward height. Grey is not measured.", weight="bold")
    save(figure, path, dpi=110)
