"""What the file readers share: cutting out the farm, and telling what the numbers mean."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, tzinfo
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyproj
from affine import Affine
from numpy.typing import NDArray

from swardcast.errors import InputError
from swardcast.farm.records import Image
from swardcast.satellite.bands import (
    NUMBERS_PER_REFLECTANCE,
    OPTICAL,
    POLARISATIONS,
    Layers,
    without_fill,
)
from swardcast.satellite.cube import FROM_FILE
from swardcast.satellite.grid import Block, Window

# Files cannot be fetched again, so more is kept around the farm for a map that grows.
KEPT_MARGIN_M = 960
FIRST_SENTINEL_DAY = date(2014, 4, 3)
MAX_SOURCE_PIXELS = 50_000_000
# Of a cube's dates, or of a stack's bands: ten years of twelve bands are about 17,000.
MAX_LAYERS = 20_000
# A strip or chunk is unpacked whole, however little of it is wanted. A band of a tile is 241 MB.
MAX_CHUNK_BYTES = 500_000_000
# Not even cloud is typically this bright in near infrared.
BRIGHTEST_TYPICAL = 20_000
SAMPLE_PIXELS = 5000

_STAMP = re.compile(
    r"(?<!\d)(20\d\d)([-_.]?)(\d\d)\2(\d\d)(?:[T _]?(\d\d)[:_-]?(\d\d)[:_-]?(\d\d))?(?!\d)"
)


class NotImageryError(InputError):
    """A sound file that holds nothing for this farm. Beside others, it is only passed over."""


class Request(NamedTuple):
    """The land that imagery is wanted for, and what the user said of the files."""

    blocks: Sequence[Block]
    zone: tzinfo
    on: date | None = None
    bands: Sequence[str] = ()
    dem: str | None = None
    orbit: str | None = None


class Chip(NamedTuple):
    """One image cut out of a file. `offset` is None where the file does not state it."""

    image: Image
    layers: Layers
    offset: float | None = None
    notes: Sequence[str] = ()


class Cut(NamedTuple):
    """The rows and columns of a file that fill a window, and where they lie."""

    window: Window
    rows: slice
    columns: slice
    transform: Affine
    pixel_m: float


def cuts(
    path: Path, request: Request, crs: pyproj.CRS, transform: Affine, shape: tuple[int, int]
) -> list[Cut]:
    """Return the part of a grid that each block of land needs."""
    found = []
    for block in request.blocks:
        kept = block.extent.padded(KEPT_MARGIN_M)
        there = pyproj.Transformer.from_crs(kept.epsg, crs, always_xy=True)
        if not _span(there.transform_bounds(*block.extent[1:]), transform, shape):
            continue
        rows, columns = _span(there.transform_bounds(*kept[1:]), transform, shape)
        if (rows.stop - rows.start) * (columns.stop - columns.start) > MAX_SOURCE_PIXELS:
            raise InputError(
                f"{path}: its pixels are far finer than 10 m, with over {MAX_SOURCE_PIXELS:,} "
                "on one block of land. Resample it to 10 m."
            )
        xs, ys = _corners(transform, columns.start, rows.start, columns.stop, rows.stop)
        bounds = there.transform_bounds(min(xs), min(ys), max(xs), max(ys), direction="INVERSE")
        if window := kept.overlap(Window.around(kept.epsg, [round(at, 2) for at in bounds])):
            corner = transform @ Affine.translation(columns.start, rows.start)
            pixel_m = round((bounds[3] - bounds[1]) / (rows.stop - rows.start))
            found.append(Cut(window, rows, columns, corner, float(pixel_m)))
    if not found:
        raise NotImageryError(f"{path} does not cover any of the farm's paddocks.")
    return found


def check_chunk(path: Path | str, size: int) -> None:
    """Refuse a file whose pixels are packed in pieces too large to unpack."""
    if size > MAX_CHUNK_BYTES:
        raise InputError(
            f"{path} is packed in pieces of {size // 10**6:,} MB, and the limit is "
            f"{MAX_CHUNK_BYTES // 10**6} MB. Save it in tiles, or cut it down to the land."
        )


def _corners(transform: Affine, *bounds: float) -> list[tuple[float, ...]]:
    return list(zip(*(transform @ (x, y) for x in bounds[::2] for y in bounds[1::2]), strict=True))


def _span(bounds: Sequence[float], transform: Affine, shape: tuple[int, int]) -> list[slice]:
    if not np.isfinite(bounds).all():
        return []
    columns, rows = _corners(~transform, *bounds)
    spans = [
        slice(max(math.floor(min(along) + 1e-6), 0), min(math.ceil(max(along) - 1e-6), size))
        for along, size in zip((rows, columns), shape, strict=True)
    ]
    return spans if all(span.start < span.stop for span in spans) else []


def decoded(
    path: Path, name: str, stored: NDArray[np.generic], fill: float | None, scale: float, add: float
) -> NDArray[np.float32]:
    """Return a layer as digital numbers, classes or linear power. Optical offsets are left in."""
    values = stored.astype(np.float32)
    values[(stored == fill) | ~(np.abs(values) < 1e30) | (values == -9999)] = np.nan
    seen = values[~np.isnan(values) & (values != 0)]
    seen = seen[:: 1 + seen.size // SAMPLE_PIXELS]
    if name == "SCL" or not seen.size:
        return without_fill(name, values)
    if name in POLARISATIONS:
        typical = float(np.median(seen)) * scale + add
        if not -45 < typical < 3:
            raise InputError(
                f"{path}: {name} is typically {typical:g}, which is not calibrated backscatter. "
                "Give decibels or linear power, or the whole GRD product."
            )
        power = np.where(values == 0, np.nan, values * scale + add).astype(np.float32)
        return without_fill(name, 10 ** (power / 10) if typical < 0 else power)
    if stored.dtype.itemsize == 1:
        raise NotImageryError(f"{path} is a picture with 8 bits a band, not reflectance.")
    if scale != 1:
        return without_fill(name, values) * np.float32(scale * NUMBERS_PER_REFLECTANCE)
    if name in ("B08", "B8A") and np.median(seen) > BRIGHTEST_TYPICAL:
        raise InputError(
            f"{path}: {name} is typically {np.median(seen):g}, which is not reflectance times "
            "10000. If it was stretched to 16 bits, export it as 32-bit float."
        )
    is_reflectance = stored.dtype.kind == "f" and np.median(seen) < 10
    return without_fill(name, values * NUMBERS_PER_REFLECTANCE if is_reflectance else values)


def stated(add: float) -> float | None:
    """Return a file's offset as reflectance. Zero is what files say when nobody set it."""
    return round(add / NUMBERS_PER_REFLECTANCE if abs(add) > 1 else add, 6) or None


def refuse_other_products(path: Path, described: str, names: Sequence[str | None] = ()) -> None:
    """Refuse Landsat, and top-of-atmosphere data, which its name or the cirrus band gives away."""
    if re.search(r"(?<![A-Z0-9])(L[COET]0[4-9]_|HLS\.L30)", described.upper()):
        raise NotImageryError(f"{path} is Landsat, whose bands are numbered unlike Sentinel-2's.")
    if "B10" in names or re.search(r"(?:MSI|(?<![A-Z0-9]))L1C(?![A-Z0-9])", described.upper()):
        raise InputError(
            f"{path} is Sentinel-2 L1C, which is not corrected for the atmosphere. Download the "
            "L2A product, or make it from this one with Sen2Cor."
        )


def when_in(*texts: str) -> datetime | date | None:
    """Return the first date, or UTC time, written year first in some names.

    >>> when_in("B04.tif", "2018-05-06").isoformat()
    '2018-05-06'
    """
    for match in (match for text in texts for match in _STAMP.finditer(text)):
        year, _, month, day, *clock = match.groups()
        with suppress(ValueError):
            found = date(int(year), int(month), int(day))
            if clock[0]:
                return datetime.fromisoformat(f"{found}T{':'.join(clock)}Z")
            return found
    return None


def record(
    path: Path, request: Request, when: datetime | date | None, item: str, window: Window
) -> Image:
    """Return the record of an optical image. A date with no time is taken as the farm's."""
    when = when or request.on
    if when is None:
        raise InputError(
            f"{path} has no date. Put one in its name, like 2025-10-06, or give it with --on."
        )
    if isinstance(when, datetime) and (when.hour or when.minute):
        taken, day = when.astimezone(UTC), when.astimezone(request.zone).date()
    else:
        day = date(when.year, when.month, when.day)
        taken = datetime(day.year, day.month, day.day, tzinfo=UTC)
    if not FIRST_SENTINEL_DAY <= day <= datetime.now(request.zone).date():
        raise InputError(f"{path} is dated {day}, when there was no Sentinel image. Correct it.")
    return Image(day, OPTICAL, FROM_FILE, item, str(window), taken.isoformat(timespec="seconds"))


def by_sensor(image: Image, layers: Layers, offset: float | None, described: str) -> Iterator[Chip]:
    """Yield a file's optical and radar layers apart. Radar is sigma0 unless it says otherwise."""
    radar = {name: layers[name] for name in POLARISATIONS if name in layers}
    if optical := {name: values for name, values in layers.items() if name not in radar}:
        yield Chip(image, optical, offset)
    if radar:
        flattened = re.search(r"gamma|(?<![a-z])rtc(?![a-z])", described.lower())
        yield Chip(image._replace(sensor="gamma0" if flattened else "sigma0"), radar, 0.0)
