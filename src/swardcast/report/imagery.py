"""Pictures of a satellite pass over the farm, or over one paddock."""

from collections.abc import Mapping, Sequence

import numpy as np
import shapely
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from swardcast.farm.paddocks import PaddockOnDay
from swardcast.satellite.bands import Layers
from swardcast.satellite.credit import credit_of
from swardcast.satellite.cube import Cube, Pass
from swardcast.satellite.grid import Block, blocks
from swardcast.satellite.masks import clear_pixels
from swardcast.satellite.series import ndvi

# The reflectance drawn as white, the same on every date so that dates can be compared.
WHITE = 0.22
NDVI_RANGE = (0.2, 0.95)
BORDER_M = 60
GREY = "#b4b4b4"
HALO = [patheffects.withStroke(linewidth=2, foreground="black")]


def scene_figure(
    cube: Cube, overpass: Pass, paddocks: Sequence[PaddockOnDay], faults: Mapping[str, str]
) -> Figure:
    """Return true colour beside NDVI, with a row for each block of land that the pass saw.

    `faults` holds what was wrong with each paddock that it saw, by id, or "" where nothing was.
    """
    mapped = [paddock for paddock in paddocks if paddock.outline]
    land = blocks([shapely.from_geojson(paddock.outline) for paddock in mapped])
    land = [block for block in land if any(mapped[at].id in faults for at in block.members)]
    figure = Figure(figsize=(12, 0.4 + 5.4 * len(land)))
    figure.subplots_adjust(left=0.01, right=0.92, bottom=0.02, top=0.9, wspace=0.02)
    for block, (left, right) in zip(
        land, figure.subplots(len(land), 2, squeeze=False), strict=True
    ):
        scene, window = cube.read(overpass, block.window), block.window
        edges = window.west, window.east, window.south, window.north
        own = [mapped[at] for at in block.members]
        if scene.keys() >= {"B02", "B03", "B04"}:
            left.imshow(_true_colour(scene), extent=edges)
        left.set_title("True colour" if left.images else "No true colour: needs B02, B03 and B04")
        greenness = np.where(clear_pixels(scene, window, overpass.date), ndvi(scene), np.nan)
        shown = right.imshow(greenness, extent=edges, cmap="YlGn", clim=NDVI_RANGE)
        right.set_title("NDVI (grey: not usable)")
        figure.colorbar(shown, right.inset_axes((1.02, 0.1, 0.03, 0.8)))
        for paddock, shape in zip(own, block.shapes, strict=True):
            for part in shapely.get_parts(shape) if faults.get(paddock.id) else ():
                right.fill(*part.exterior.xy, color=GREY, linewidth=0)
        names = [paddock.name for paddock in own]
        _outlines(left, block, names, "white")
        _outlines(right, block, [faults.get(paddock.id, "no data") for paddock in own], "black")
    usable = sum(not fault for fault in faults.values())
    figure.suptitle(f"{overpass.date}: {usable} of {len(mapped)} paddocks usable", weight="bold")
    sign(figure, credit_of(overpass.images))
    return figure


def paddock_figure(cube: Cube, overpass: Pass, outline: str) -> Figure:
    """Return one paddock in true colour or, where the image lacks those bands, as NDVI."""
    (block,) = blocks([shapely.from_geojson(outline)])
    scene, window = cube.read(overpass, block.window), block.window
    figure = Figure(figsize=(4, 4))
    panel = figure.add_axes((0, 0, 1, 1))
    shown = _true_colour(scene) if scene.keys() >= {"B02", "B03", "B04"} else ndvi(scene)
    edges = window.west, window.east, window.south, window.north
    panel.imshow(shown, extent=edges, cmap="YlGn", clim=NDVI_RANGE)
    _outlines(panel, block, [""], "white")
    return figure


def sign(figure: Figure, credit: str) -> None:
    """Put the images' credit in a corner."""
    figure.text(0.995, 0.002, credit, size=7, ha="right", va="bottom")


def _true_colour(scene: Layers) -> np.ndarray:
    light = np.dstack([scene[name] for name in ("B04", "B03", "B02")])
    shade = np.nan_to_num(light / WHITE).clip(0, 1) ** 0.8
    return np.dstack([shade, ~np.isnan(light).any(axis=2)])


def _outlines(panel: Axes, block: Block, labels: Sequence[str], colour: str) -> None:
    rings = shapely.get_rings(shapely.get_parts(block.shapes))
    lines = [shapely.get_coordinates(ring) for ring in rings]
    panel.add_collection(LineCollection(lines, colors=colour, linewidths=0.8))
    size = 9 if len(labels) <= 40 else 6
    for shape, label in zip(block.shapes, labels, strict=True):
        if label:
            middle = shape.representative_point()
            text = panel.text(middle.x, middle.y, label, color=colour, size=size, parse_math=False)
            text.set(ha="center", va="center", path_effects=HALO if colour == "white" else [])
    view = block.extent.padded(BORDER_M)
    panel.set(xlim=(view.west, view.east), ylim=(view.south, view.north), xticks=[], yticks=[])
    panel.set(aspect="equal", facecolor=GREY)
