"""A paddock's past: its readings against the twin, and its latest images."""

import io
import threading
from datetime import date, timedelta
from typing import TYPE_CHECKING

from swardcast.api.imagery_series import FarmImagery
from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher

if TYPE_CHECKING:
    from swardcast.advice.history import Histories

BAND_DAYS = 84
LATEST_IMAGES = 4
_DRAWING = threading.Lock()  # matplotlib's fonts are shared


def histories(folder: FarmFolder, on: date) -> "Histories":
    """Return every paddock's readings and records, and its estimates over the last 12 weeks."""
    from swardcast.advice.history import Histories
    from swardcast.api.view import view

    now = view(folder, on)
    first_reading = date.fromordinal(now.checks["day"].min(initial=on.toordinal()))
    start = max(first_reading, on - timedelta(BAND_DAYS))
    return Histories(now, view(folder, start).ensemble)


def image_dates(folder: FarmFolder, on: date) -> dict[str, list[date]]:
    """Return the days of each paddock's latest clear images, newest first, by its name."""
    farm = FarmImagery(folder)
    if not farm.images:
        return {}
    series = farm.series()
    clear = series[(series["sensor"] == "optical") & (series["fault"] == "")]
    days = clear["date"].dt.date.groupby(clear["paddock_id"]).agg(set)
    return {
        paddock.name: sorted((d for d in days[paddock.id] if d <= on), reverse=True)[:LATEST_IMAGES]
        for paddock in farm.book.on(on)
        if paddock.id in days
    }


def paddock_picture(folder: FarmFolder, name: str, day: date) -> bytes:
    """Return a day's image of a paddock, as a PNG."""
    farm = FarmImagery(folder)
    key = PaddockMatcher(farm.book).find(name, folder.day(None))
    paddock = farm.book.describe(key, day)
    passes = [each for each in farm.cube.passes if (each.sensor, each.date) == ("optical", day)]
    if not passes or not paddock.outline:
        raise InputError(f"There is no image of paddock {paddock.name} on {day}.")
    from swardcast.report.imagery import paddock_figure

    picture = io.BytesIO()
    with _DRAWING:
        paddock_figure(farm.cube, passes[0], paddock.outline).savefig(picture, format="png")
    return picture.getvalue()
