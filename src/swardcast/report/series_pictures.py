"""A paddock's NDVI with its probable cuts and grazings, above its radar by track."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import dates
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from swardcast.drafts import replacing
from swardcast.farm.records import ProbableEvent
from swardcast.report.imagery import sign
from swardcast.report.pictures import PACKING
from swardcast.satellite.bands import OPTICAL

GREEN, AMBER = "#23722f", "#e69f00"
SHEETS_KEPT = 8
DRAWN = ["date", "sensor", "track", "fault", "NDVI", "NDVI_sd", "VV_db", "VH_db"]


def series_drawer(
    credit: str,
) -> Callable[[Path, str, pd.DataFrame, Sequence[ProbableEvent]], None]:
    """Return a call that draws a PNG, given a paddock's name, its rows and its events."""

    @lru_cache(SHEETS_KEPT)
    def sheet(first: float, last: float, has_events: bool, *tracks: object) -> _Sheet:
        """Axes and legends take most of the time, so paddocks that have the same share them."""
        return _Sheet(first, last, credit, has_radar=bool(tracks))

    def draw(path: Path, name: str, rows: pd.DataFrame, events: Sequence[ProbableEvent]) -> None:
        optical = rows["sensor"] == OPTICAL
        radar = rows[~optical & (rows["fault"] == "")]
        tracks = dict(iter(radar.groupby(["sensor", "track"]))) if len(radar) else {}
        spans = [dates.date2num([event.date_from, event.date]) for event in events]
        days = [*dates.date2num(rows["date"].to_numpy()), *(span[0] for span in spans)]
        own = sheet(min(days), max(days), bool(events), *tracks)
        with replacing(path, durable=False) as draft:
            own.drawn(name, rows[optical], spans, tracks).save(draft, "png", **PACKING)

    return draw


class _Sheet:
    """A figure whose axes and legends are drawn once, and on which paddocks take turns."""

    def __init__(self, first: float, last: float, credit: str, *, has_radar: bool) -> None:
        height = 6 if has_radar else 3.8
        figure = Figure(figsize=(11, height), dpi=100)
        figure.subplots_adjust(left=0.07, right=0.8, bottom=0.54 / height, top=0.92, hspace=0.08)
        self._panels = figure.subplots(1 + has_radar, sharex=True, squeeze=False)[:, 0]
        top, margin_days = self._panels[0], max(3, 0.03 * (last - first))
        top.xaxis_date()
        top.set(xlim=(first - margin_days, last + margin_days), ylim=(0, 1), ylabel="NDVI")
        top.xaxis.set_major_formatter(dates.ConciseDateFormatter(top.xaxis.get_major_locator()))
        self._title = top.set_title("", loc="left", weight="bold", parse_math=False)
        for panel in self._panels[1:]:
            panel.set_ylabel("Backscatter (dB)")
        sign(figure, credit)
        self._canvas, self._backdrop = FigureCanvasAgg(figure), None

    def drawn(
        self, name: str, optical: pd.DataFrame, spans: list[np.ndarray], tracks: dict[Any, Any]
    ) -> Image.Image:
        """Return a paddock's picture, and leave the figure ready for the next."""
        self._title.set_text(f"Paddock {name}")
        self._plot(optical, spans, tracks)
        plotted = [each for p in self._panels for each in (*p.patches, *p.collections, *p.lines)]
        changing = [self._title, *(panel.yaxis for panel in self._panels[1:]), *plotted]
        if self._backdrop is None:
            for panel in self._panels:
                panel.grid(color="#e6e6e6")
                panel.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize=9)
            for artist in changing:
                artist.set_animated(True)  # which leaves it out of the whole figure's drawing
            self._canvas.draw()
            self._backdrop = self._canvas.copy_from_bbox(self._canvas.figure.bbox)
        self._canvas.restore_region(self._backdrop)
        for artist in changing:
            self._canvas.figure.draw_artist(artist)
        for artist in plotted:
            artist.remove()
        self._panels[0].containers.clear()
        self._panels[-1].relim()
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")

    def _plot(self, optical: pd.DataFrame, spans: list[np.ndarray], tracks: dict[Any, Any]) -> None:
        top, clear = self._panels[0], (optical["fault"] == "").to_numpy()
        days = dates.date2num(optical["date"].to_numpy())
        mean, sd = (optical[name].to_numpy(float)[clear] for name in ("NDVI", "NDVI_sd"))
        top.errorbar(
            days[clear], mean, sd, fmt="o-", c=GREEN, ms=4, lw=0.8, label="Mean and spread"
        )
        lost = days[~clear]
        top.plot(lost, np.full(len(lost), 0.03), "|", color="grey", label="Image not usable")
        for at, span in enumerate(spans):
            label = None if at else "Probably cut or grazed"
            top.axvspan(*span, color=AMBER, alpha=0.3, linewidth=0, label=label)
        for at, ((sensor, track), own) in enumerate(tracks.items()):
            days = dates.date2num(own["date"].to_numpy())
            for polarisation, style in ("VV", ".-"), ("VH", ".:"):
                label, values = f"{polarisation} {sensor}, track {track}", own[f"{polarisation}_db"]
                self._panels[1].plot(days, values, style, c=f"C{at}", lw=0.8, label=label)
