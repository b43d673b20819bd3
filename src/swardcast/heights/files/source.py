"""What a file says of its maps, whatever its format."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np

from swardcast.errors import InputError
from swardcast.heights.series import Grid

MAX_CELLS, MAX_MAPS = 100_000_000, 40_000
MAX_BLOCK_BYTES = 1_000_000_000  # a file is unpacked a whole chunk, strip or tile at a time
# Variables and bands that lie beside the heights.
BESIDE = re.compile(r"cloud|mask|^(low|high|clm|count|points|measure_again)\b", re.IGNORECASE)
CLOUD = re.compile(r"cloud|^clm$", re.IGNORECASE)
HEIGHT_LIKE = re.compile(r"height|chm|sward|canopy|^h$|^z$", re.IGNORECASE)
FORECAST_TITLE = "Forecast from"
# A map's `ground` where no soil could be told from the grass, so heights may be far too low.
UNSEEN = "lowest returns"
YEAR_FIRST = re.compile(r"(?<!\d)((?:19|20|21)\d\d)([-_./]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)")


class Source(NamedTuple):
    """A file's maps. `read` gives one of them as it is stored, with NaN where it has no value."""

    path: Path
    name: str
    units: str
    dates: list[date]
    grid: Grid
    read: Callable[[int], np.ndarray]
    title: str
    ground: str


def date_in(*texts: object) -> date | None:
    """Return the first date, written year first, in some names or labels.

    >>> date_in("north", "flight_20250503.tif")
    datetime.date(2025, 5, 3)
    """
    for text in texts:
        for year, _, month, day in YEAR_FIRST.findall(str(text)):
            with suppress(ValueError):
                return date(int(year), int(month), int(day))
    return None


def choose(path: Path, names: list[str], wanted: str | None) -> str:
    """Return which of a file's variables holds the maps."""
    if wanted:
        found = [name for name in names if name.lower() == wanted.lower()]
    else:
        own = [name for name in names if not BESIDE.search(name)]
        exact = [name for name in own if name.lower() == "height_mm"]
        found = exact or [name for name in own if HEIGHT_LIKE.search(name)] or own
    if len(found) != 1:
        raise InputError(
            f"{path} holds {', '.join(names) or 'no maps'}. "
            "Name the variable that holds the heights with --variable."
        )
    return found[0]


def check_size(path: Path, maps: int, rows: int, columns: int) -> None:
    """Refuse more maps or cells than a series may have."""
    if not 0 < maps <= MAX_MAPS:
        raise InputError(f"{path}: there are {maps:,} maps. Give from 1 to {MAX_MAPS:,}.")
    if not 0 < rows * columns <= MAX_CELLS:
        raise InputError(
            f"{path} has {rows:,} x {columns:,} cells, and the limit for a map is {MAX_CELLS:,}. "
            "Use larger cells, or cut it into fields."
        )


def check_block(path: Path, block_bytes: int) -> None:
    """Refuse a file that can only be unpacked in very large pieces."""
    if block_bytes > MAX_BLOCK_BYTES:
        raise InputError(
            f"{path} is packed in blocks of {block_bytes / 1e9:,.1f} GB, and the limit is "
            f"{MAX_BLOCK_BYTES / 1e9:.0f} GB. Export it in tiles, a map at a time."
        )


def undated(path: Path) -> InputError:
    """Return the error for a map that has no date."""
    return InputError(
        f"{path} does not say when each map was measured. Give it dates as its time axis or its "
        "band names or, for one map, put the date in its name, like field-2025-05-03."
    )


def unlike_grounds(which: str) -> InputError:
    """Return the error for a series in which only some flights saw the soil."""
    return InputError(
        f"{which} has heights above the lowest returns, and others are above the soil, so it would "
        "pass for a grazing. Leave it out, or give `heights from-lidar` one --ground FILE for all."
    )


def damaged(path: Path, kind: str) -> InputError:
    """Return the error for a file that cannot be read."""
    return InputError(f"{path} is cut short or is not a {kind} file. Export it again.")
